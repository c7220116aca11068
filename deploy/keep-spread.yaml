# Ranks a Deployment's pods as they are bound to nodes, so that a scale-down leaves the zones even.
# It is on the scheduler's path, so it has an instance of its own, which the API server can do without.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement-keep-spread
spec:
  module: registry://registry.example/change-me/pod-placement:v0.2.0
  settings:
    highAvailability: true
  mutating: true
  backgroundAudit: false
  failurePolicy: Ignore
  # Kubewarden's own expiry is a refusal even under Ignore. It comes after 1 to 2 seconds, and a policy may not set it
  # later than this one. So the API server gives up first, and binds the pod. See Timeouts in docs/deploy.md.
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
