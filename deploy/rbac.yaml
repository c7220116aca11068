# What the policy server reads on the policy's behalf.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pod-placement-reader
rules:
  - apiGroups: [""]
    resources: [namespaces, persistentvolumes, replicationcontrollers]
    verbs: [get]
  # Keep these three verbs together. Kubewarden answers a list from a watch, and hangs if it may not start one.
  - apiGroups: [""]
    resources: [nodes, persistentvolumeclaims, pods]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets]
    verbs: [get]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [get, list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pod-placement-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pod-placement-reader
subjects:
  # The service account of the default PolicyServer in Kubewarden's chart.
  - kind: ServiceAccount
    name: policy-server
    namespace: kubewarden
