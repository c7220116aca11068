# Reports stored objects whose own placement falls short. It never changes or refuses a request.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement-audit
spec:
  module: registry://registry.example/change-me/pod-placement:v0.1.0
  settings:
    highAvailability: true
    mutate: false
  mode: monitor
  failurePolicy: Ignore
  mutating: false
  backgroundAudit: true
  # The webhook is not called for kube-system, so an outage of the policy server cannot block it.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: Node}
    - {apiVersion: v1, kind: ReplicationController}
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: ReplicaSet}
    - {apiVersion: apps/v1, kind: StatefulSet}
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
