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
  timeoutSeconds: 5
  # Kubewarden's own expiry is a refusal even under Ignore, and this is the latest that a policy may set it.
  # Delete the line if the server's KUBEWARDEN_POLICY_TIMEOUT is 7 or more: see Timeouts in docs/deploy.md.
  timeoutEvalSeconds: 5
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
