apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - policy.yaml
  - keep-spread.yaml
  - scale.yaml
  - validating.yaml
  - audit.yaml
labels:
  - pairs: {app.kubernetes.io/name: pod-placement}
# Every instance gets the module, namespaces and settings of policy.yaml.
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
  # These two then get `mutate: false`.
  - source: {name: pod-placement-validating, fieldPath: spec.mutating}
    targets:
      - select: {name: pod-placement-validating}
        fieldPaths: [spec.settings.mutate]
        options: {create: true}
      - select: {name: pod-placement-audit}
        fieldPaths: [spec.settings.mutate]
        options: {create: true}
  # Beside the mutating instance, an audit of Deployments would report the rules that their pods are given.
  - source: {name: pod-placement-validating, fieldPath: spec.rules}
    targets:
      - select: {name: pod-placement-audit}
        fieldPaths: [spec.rules]
