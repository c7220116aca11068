# Written by `make artifacthub` from metadata.yml and questions-ui.yml.
version: 0.1.0
name: pod-placement
displayName: Pod Placement
createdAt: 2027-01-02T14:53:06.350759682Z
description: Spreads pods over zones and nodes, keeps teams on their pools, and says when replicas cannot be placed
license: Apache-2.0
homeURL: https://source.example/change-me/pod-placement
containersImages:
- name: policy
  image: registry.example/change-me/pod-placement:v0.1.0
keywords:
- scheduling
- topology spread
- affinity
- tolerations
- multi-tenancy
links:
- name: source
  url: https://source.example/change-me/pod-placement
install: |
  The policy can be obtained using [kwctl](https://docs.kubewarden.io/howtos/install-kwctl):
  ```console
  kwctl pull registry.example/change-me/pod-placement:v0.1.0
  ```
  Then, generate the policy manifest and tune it to your liking. For example:
  ```console
  kwctl scaffold manifest -t ClusterAdmissionPolicy registry://registry.example/change-me/pod-placement:v0.1.0
  ```
recommendations:
- url: https://artifacthub.io/packages/helm/kubewarden/kubewarden-controller
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: ReplicaSet
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: v1
      kind: Namespace
    - apiVersion: v1
      kind: Node
    - apiVersion: v1
      kind: ReplicationController
  kubewarden/mutation: 'true'
  kubewarden/questions-ui: |
    # Rancher's form. It leaves out the fields where an empty list or a switch at rest would turn something
    # on or off: spread, antiAffinity, tolerations.allow, nodes.allowKeys and allowNodeName. Write those,
    # and overrides, in the YAML view.
    questions:
      - variable: highAvailability
        label: High availability
        description: Spread each workload's replicas over zones and nodes. It never leaves a pod Pending.
        group: Spread
        type: boolean
        default: true
      - variable: zoneKey
        label: Zone label
        description: The node label that names a zone.
        group: Spread
        type: string
        default: topology.kubernetes.io/zone
      - variable: capacity
        label: Replicas that cannot be placed
        description: Warn or Deny needs the right to read Nodes. Use Deny only where no autoscaler adds nodes.
        group: Spread
        type: enum
        options: [Ignore, Warn, Deny]
        default: Ignore
      - variable: nodes.require
        label: Required node labels
        description: Pods may run only on nodes with these labels. * is any value.
        group: Nodes
        type: map[
        default: {}
      - variable: nodes.prefer
        label: Preferred node labels
        description: Pods go to nodes with these labels if they can.
        group: Nodes
        type: map[
        default: {}
      - variable: nodes.deny
        label: Denied node labels
        description: Pods stay off nodes with these labels. * is any value.
        group: Nodes
        type: map[
        default: {}
      - variable: tolerations.add
        label: Tolerations to add
        description: Each as key=value:Effect. Only the key is needed.
        group: Tolerations
        type: array[
        default: []
      - variable: tolerations.deny
        label: Taints that no pod may tolerate
        description: Each as key=value:Effect. Only the key is needed. Wildcard tolerations are refused too.
        group: Tolerations
        type: array[
        default: []
      - variable: onViolation
        label: On a violation
        description: Warn lets the request through, and still adds what is missing.
        group: Enforcement
        type: enum
        options: [Deny, Warn]
        default: Deny
      - variable: mutate
        label: Add what is missing
        description: Turn off to report it instead, as background audits need.
        group: Enforcement
        type: boolean
        default: true
      - variable: namespaceAnnotations
        label: Honour Namespace annotations
        description: Those of the PodNodeSelector and PodTolerationRestriction admission plugins.
        group: Enforcement
        type: boolean
        default: false
      - variable: exempt.kubeSystem
        label: Leave kube-system alone
        description: Turning this off can stop system pods from being replaced.
        group: Exemptions
        type: boolean
        default: true
      - variable: exempt.namespaces
        label: Exempt namespaces
        description: Names, with * and ? as wildcards.
        group: Exemptions
        type: array[
        default: []
  kubewarden/resources: Pod, Deployment, StatefulSet, ReplicaSet, ReplicationController, DaemonSet, Job, CronJob
  kubewarden/rules: |
    - apiGroups:
      - ''
      apiVersions:
      - v1
      resources:
      - pods
      - replicationcontrollers
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - apps
      apiVersions:
      - v1
      resources:
      - deployments
      - statefulsets
      - replicasets
      - daemonsets
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - batch
      apiVersions:
      - v1
      resources:
      - jobs
      - cronjobs
      operations:
      - CREATE
      - UPDATE
    - apiGroups:
      - ''
      apiVersions:
      - v1
      resources:
      - replicationcontrollers/scale
      operations:
      - UPDATE
    - apiGroups:
      - apps
      apiVersions:
      - v1
      resources:
      - deployments/scale
      - statefulsets/scale
      - replicasets/scale
      operations:
      - UPDATE

