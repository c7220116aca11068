apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - policy.yaml
  - keep-spread.yaml
  - validating.yaml
  - audit.yaml
# The other two instances get the module, settings and namespaces of policy.yaml, with `mutate: false`.
replacements:
  - source: {name: pod-placement, fieldPath: spec.module}
    targets:
      - select: {kind: ClusterAdmissionPolicy}
        fieldPaths: [spec.module]
  - source: {name: pod-placement, fieldPath: spec.namespaceSelector}
    targets:
      - select: {kind: ClusterAdmissionPolicy}
        fieldPaths: [spec.namespaceSelector]
  - source: {name: pod-placement, fieldPath: spec.settings}
    targets:
      - select: {kind: ClusterAdmissionPolicy}
        fieldPaths: [spec.settings]
  - source: {name: pod-placement-validating, fieldPath: spec.mutating}
    targets:
      - select: {kind: ClusterAdmissionPolicy}
        reject: [{name: pod-placement}, {name: pod-placement-keep-spread}]
        fieldPaths: [spec.settings.mutate]
        options: {create: true}
  # Beside the mutating instance, an audit of Deployments would report the rules that their pods are given.
  - source: {name: pod-placement-validating, fieldPath: spec.rules}
    targets:
      - select: {name: pod-placement-audit}
        fieldPaths: [spec.rules]
