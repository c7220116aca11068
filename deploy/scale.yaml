# Checks capacity when a replica count changes. Scaling goes ahead if the policy server is down.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement-scale
spec:
  module: registry://registry.example/change-me/pod-placement:v0.2.0
  settings:
    capacity: Warn
  mutating: false
  backgroundAudit: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  matchConditions:
    - name: only-replicas-change
      expression: >-
        object.?spec.?replicas != oldObject.?spec.?replicas && object.?spec.?template == oldObject.?spec.?template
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
      resources: [replicationcontrollers, replicationcontrollers/scale]
      operations: [UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments, deployments/scale, statefulsets, statefulsets/scale, replicasets, replicasets/scale]
      operations: [UPDATE]
