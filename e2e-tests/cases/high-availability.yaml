# The two forms of highAvailability, and the pods that it holds back from. docs/testing.md describes the format.
names:
  - &zone topology.kubernetes.io/zone
  - &own {matchLabels: {app: web}}
  - &light {highAvailability: Light}
  - &zoneSpread soft spread on topology.kubernetes.io/zone
  - &hostSpread soft spread on kubernetes.io/hostname
defaults:
  namespace: shop
  settings: {highAvailability: true}
  object: {kind: Deployment}
cases:
  - {name: adds only constraints under Light, settings: *light, replica: 0, expect: {outcome: changed, adds: [*zoneSpread, *hostSpread]}}
  - {name: leaves a pod to another scheduler, object: {spec: {schedulerName: volcano}}, expect: unchanged}
  - {name: leaves a gang alone, object: {spec: {schedulingGroup: {podGroupName: training}}}, expect: unchanged}
  - name: leaves a preference for one zone the only voice
    object: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 10, preference: {matchExpressions: [{key: *zone, operator: In, values: [a]}]}}]}}}}
    expect: unchanged
  - name: spreads over nodes only where peers must share a zone
    object: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: *zone, labelSelector: *own}]}}}}
    expect: changed
  - name: suggests Light on Karpenter's nodes
    settings: {highAvailability: true, capacity: Warn}
    nodes: [{zone: a, labels: &pooled {karpenter.sh/nodepool: general}}, {zone: b, labels: *pooled}]
    expect: {outcome: warned, says: [Karpenter, Light]}
  - name: warns of Light on a node with no zone
    settings: {<<: *light, capacity: Warn}
    nodes: [{zone: a}, {name: edge}]
    expect: {outcome: warned, says: '"edge"'}
