# Reports stored objects whose own placement falls short. It never changes or refuses a request.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement-audit
spec:
  module: registry://registry.example/change-me/pod-placement:v0.2.0
  settings:
    highAvailability: true
    mutate: false
  mode: monitor
  mutating: false
  backgroundAudit: true
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  # The API server never calls it. The audit scanner does not read this.
  matchConditions:
    - {name: only-in-audits, expression: "false"}
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: node.k8s.io/v1, kind: RuntimeClass}
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods, replicationcontrollers]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments, statefulsets, replicasets, daemonsets]
      operations: [CREATE, UPDATE]
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs, cronjobs]
      operations: [CREATE, UPDATE]
