# Runs after every mutating webhook, so that none of them can take a pod past a limit.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement-validating
spec:
  module: registry://registry.example/change-me/pod-placement:v0.1.0
  settings:
    highAvailability: true
    mutate: false
  mutating: false
  backgroundAudit: false
  # The webhook is not called for kube-system, so an outage of the policy server cannot block it.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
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
