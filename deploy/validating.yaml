# Runs after every mutating webhook, so that none of them can take a pod past a limit.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement-validating
spec:
  module: registry://registry.example/change-me/pod-placement:v0.2.0
  settings:
    highAvailability: true
    mutate: false
  mutating: false
  backgroundAudit: false
  failurePolicy: Fail
  timeoutSeconds: 10
  timeoutEvalSeconds: 10
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  matchConditions:
    - name: placement-may-change
      expression: >-
        request.operation == 'CREATE' || (request.kind.kind == 'Pod'
        ? ['affinity', 'nodeSelector', 'tolerations', 'topologySpreadConstraints'].exists(field,
        object.spec[?field] != oldObject.spec[?field])
        : object.?spec.?template != oldObject.?spec.?template
        || object.?spec.?jobTemplate.?spec.?template != oldObject.?spec.?jobTemplate.?spec.?template)
    - name: not-a-daemonset-pod
      expression: >-
        request.kind.kind != 'Pod' || request.operation != 'CREATE'
        || request.userInfo.username != 'system:serviceaccount:kube-system:daemon-set-controller'
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: node.k8s.io/v1, kind: RuntimeClass}
  # Only what the policy mutates. Other workloads rightly lack the rules that their pods will get.
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [daemonsets]
      operations: [CREATE, UPDATE]
