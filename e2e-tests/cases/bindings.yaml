# keepSpread, which ranks a pod as it is bound to its node. docs/testing.md describes the format.
names:
  - &pod {name: web-new, owner: ReplicaSet, labels: {app: web, pod-template-hash: abc}}
  - &set {kind: ReplicaSet, replicas: 6}
defaults:
  namespace: shop
  settings: {highAvailability: true}
  object: *pod
  bindTo: a1
  nodes: [{name: a1, zone: a}, {name: a2, zone: a}, {name: b1, zone: b}, {name: plain}]
  cluster: [*set]
cases:
  - name: ranks a zone's first pod first
    cluster: [*set, {<<: *pod, name: web-1, annotations: {pod-placement/rank: 0 in zone b}, spec: {nodeName: b1}}]
    expect: &first {outcome: changed, result: {metadata: {annotations: {pod-placement/rank: 0 in zone a}}}}
  - name: fills the gap that a lost pod left
    bindTo: a2
    cluster: &gap
      - *set
      - {<<: *pod, name: web-1, annotations: {pod-placement/rank: 0 in zone a}, spec: {nodeName: a1}}
      - {<<: *pod, name: web-2, annotations: {pod-placement/rank: 2 in zone a}, spec: {nodeName: a2}}
    expect: &second {outcome: changed, result: {metadata: {annotations: {pod-placement/rank: 1 in zone a}}}}
  - name: leaves the gap if that would put the zone's first two pods on one node
    cluster: *gap
    expect: {outcome: changed, result: {metadata: {annotations: {pod-placement/rank: 3 in zone a}}}}
  - {name: counts a sibling that is older than the policy, cluster: [*set, {<<: *pod, name: web-1, spec: {nodeName: a2}}], expect: *second}
  - name: counts neither a finished sibling nor another ReplicaSet's pod
    cluster:
      - *set
      - {<<: *pod, name: web-1, spec: {nodeName: a1}, patch: {status: {phase: Failed}}}
      - {<<: *pod, name: cart-1, owner: ReplicaSet/cart, spec: {nodeName: a1}}
    expect: *first
  - {name: lists no pods for a single replica, cluster: [{<<: *set, replicas: 1}], expect: *first}
  - name: ranks within a node that has no zone
    bindTo: plain
    expect: {outcome: changed, result: {metadata: {annotations: {pod-placement/rank: 0 in node plain}}}}
  - {name: leaves a pod its own cost, object: {<<: *pod, annotations: {controller.kubernetes.io/pod-deletion-cost: "7"}}, expect: unchanged}
  - {name: leaves a StatefulSet's pod alone, object: {<<: *pod, owner: StatefulSet}, expect: unchanged}
  - {name: reads nothing when it is off, settings: {highAvailability: true, keepSpread: false}, expect: unchanged}
  - {name: binds a pod although the cluster cannot be read, hostError: Forbidden, expect: unchanged}
