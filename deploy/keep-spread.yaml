# Ranks a Deployment's pods as they are bound, so that a scale-down leaves the zones even.
# It is on the scheduler's path, so it has an instance of its own that can never hold a pod back.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement-keep-spread
spec:
  module: registry://registry.example/change-me/pod-placement:v0.1.0
  settings:
    highAvailability: true
  mutating: true
  backgroundAudit: false
  failurePolicy: Ignore
  # Kubewarden's own expiry is a refusal, and comes after 1 to 2 seconds. The API server must give up first.
  timeoutSeconds: 1
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: Node}
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: v1, kind: ReplicationController}
    - {apiVersion: apps/v1, kind: ReplicaSet}
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods/binding, bindings]
      operations: [CREATE]
