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
mutating: true
backgroundAudit: true
executionMode: kubewarden-wapc
policyType: kubernetes
# Each is read only under the settings that need it: see docs/deploy.md.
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
hostCapabilities:
  - kubernetes/get_resource
  - kubernetes/list_resources_all
  - kubernetes/list_resources_by_namespace
annotations:
  io.artifacthub.displayName: Pod Placement
  io.artifacthub.resources: Pod, Deployment, StatefulSet, ReplicaSet, ReplicationController, DaemonSet, Job, CronJob
  io.artifacthub.keywords: scheduling, topology spread, affinity, tolerations, multi-tenancy
  io.kubewarden.policy.title: pod-placement
  io.kubewarden.policy.version: 0.2.0
  io.kubewarden.policy.description: Spreads pods over zones and nodes, keeps teams on their pools, and says when replicas cannot be placed
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Pod placement
  io.kubewarden.policy.severity: medium
  # Placeholders, until `make set-repository` fills them in.
  io.kubewarden.policy.ociUrl: registry.example/change-me/pod-placement
  io.kubewarden.policy.url: https://source.example/change-me/pod-placement
  io.kubewarden.policy.source: https://source.example/change-me/pod-placement
