# What is read beside the workload: RuntimeClasses, autoscalers, node sizes and other pods.
# docs/testing.md describes the format.
names:
  - &sandbox
    apiVersion: node.k8s.io/v1
    kind: RuntimeClass
    metadata: {name: sandbox}
    scheduling: {nodeSelector: {pool: isolated}, tolerations: [{key: isolated, operator: Exists}]}
  - &sandboxed {kind: Deployment, spec: {runtimeClassName: sandbox}}
  - &trainers
    kind: StatefulSet
    spec: {nodeSelector: {pool: gpu}, containers: [{name: main, resources: {limits: {nvidia.com/gpu: 2}}}]}
  - &gpuPool {name: gpu, labels: {pool: gpu}, allocatable: {nvidia.com/gpu: 2}}
  - &nodePool
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: gpu}
    spec: {template: {metadata: {labels: {pool: gpu}}, spec: {requirements: []}}}
defaults:
  namespace: shop
  nodes: [{labels: {pool: general}, allocatable: {cpu: 4, pods: 110}}]
cases:
  - {name: refuses a toleration that comes with the RuntimeClass, settings: {tolerations: {deny: isolated}}, object: *sandboxed, cluster: [*sandbox], expect: {outcome: refused, says: RuntimeClass}}
  - {name: refuses a RuntimeClass that selects other nodes, settings: {nodes: {require: {pool: general}}}, object: *sandboxed, cluster: [*sandbox], expect: refused}
  - {name: passes a RuntimeClass within the limits, settings: {tolerations: {allow: isolated}}, object: *sandboxed, cluster: [*sandbox], expect: unchanged}
  - {name: warns of a RuntimeClass that is missing, settings: {tolerations: {deny: isolated}}, object: *sandboxed, expect: warned}
  - {name: reads no RuntimeClass where there is no limit, settings: {highAvailability: true}, object: *sandboxed, expect: unchanged}

  - {name: refuses a pool that has no nodes, settings: {capacity: Deny}, object: *trainers, expect: refused}
  - {name: counts a pool that may grow from nothing, settings: {capacity: Deny, autoscaler: {pools: [*gpuPool]}}, object: *trainers, expect: unchanged}
  - name: holds a pool to its maxNodes
    settings: {capacity: Warn, autoscaler: {pools: [{<<: *gpuPool, maxNodes: 2}]}}
    object: *trainers
    expect: {outcome: warned, says: [1 of 3, "maxNodes: 3"]}
  - {name: counts no pool whose taint is not tolerated, settings: {capacity: Warn, autoscaler: {pools: [{<<: *gpuPool, taints: "team=ml:NoSchedule"}]}}, object: *trainers, expect: warned}
  - {name: counts Karpenter's NodePools, settings: &karpenter {capacity: Deny, autoscaler: {karpenter: true}}, object: *trainers, cluster: [*nodePool], expect: unchanged}
  - {name: invents no label for a NodePool, settings: *karpenter, object: {kind: Deployment, spec: {nodeSelector: {pool: tpu}}}, cluster: [*nodePool], expect: refused}

  - name: counts requests against a node's size
    settings: {capacity: Warn}
    object: {kind: StatefulSet, spec: {containers: [{name: main, resources: {requests: {cpu: 1500m}}}]}}
    expect: {outcome: warned, says: 1 of 3}
  - {name: warns of a Job that no node admits, settings: {capacity: Warn}, object: {kind: Job, spec: {nodeSelector: {pool: gpu}}}, expect: warned}
  - name: only warns of a shortage that rests on another pod
    settings: {capacity: Deny, antiAffinity: [{topologyKey: hostname, type: Required, awayFrom: {matchLabels: {app: store}}}]}
    object: {kind: StatefulSet, replicas: 1}
    cluster: [{name: store-0, labels: {app: store}, spec: {nodeName: n0}}]
    expect: {outcome: warned, says: app=store}
