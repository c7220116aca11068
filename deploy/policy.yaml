# The policy itself. Write your settings here: the kustomization copies them to the other two.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement
spec:
  module: registry://registry.example/change-me/pod-placement:v0.1.0
  settings:
    highAvailability: true
  mutating: true
  # An audit counts "allowed with a patch" as a pass, so audit.yaml does the auditing.
  backgroundAudit: false
  # The webhook is not called for kube-system, so an outage of the policy server cannot block it.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: Node}
    - {apiVersion: v1, kind: PersistentVolume}
    - {apiVersion: v1, kind: PersistentVolumeClaim}
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: v1, kind: ReplicationController}
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: ReplicaSet}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: karpenter.sh/v1, kind: NodePool}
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
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [replicationcontrollers/scale]
      operations: [UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments/scale, statefulsets/scale, replicasets/scale]
      operations: [UPDATE]
