# Which pods count as a pod's peers. docs/testing.md describes the format.
names:
  - &store {kind: StatefulSet, name: store, labels: {app: store}}
  - &member
    name: store-0
    owner: StatefulSet/store
    labels: {app: store, role: leader, statefulset.kubernetes.io/pod-name: store-0}
  - &isMember [{key: statefulset.kubernetes.io/pod-name, operator: Exists}]
defaults:
  namespace: shop
  settings: {spread: [{topologyKey: hostname}], antiAffinity: []}
cases:
  - name: finds a Deployment's pods by name and hash, whatever else they carry
    object: {owner: ReplicaSet, labels: {app.kubernetes.io/name: cart, colour: blue, pod-template-hash: 5d9c}}
    expect: {outcome: changed, adds: soft spread on kubernetes.io/hostname}
  - name: finds a StatefulSet's pods by its own selector
    object: *member
    cluster: [*store]
    expect:
      outcome: changed
      result: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {app: store, role: null}, matchExpressions: *isMember}}]}}
  - name: falls back on the labels, in silence, if the StatefulSet cannot be read
    object: *member
    hostError: Forbidden
    expect:
      outcome: changed
      result: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {app: store, role: leader}}}]}}
  - name: finds an operator's members although each has a workload of its own
    object:
      owner: ReplicaSet
      labels: {app: rook-ceph-mon, rook_cluster: ceph, ceph_daemon_type: mon, ceph_daemon_id: b, pod-template-hash: 77f}
    expect:
      outcome: changed
      result: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {rook_cluster: ceph, ceph_daemon_id: null, pod-template-hash: null}}}]}}
  - name: spreads an operator's member that never restarts
    settings: {highAvailability: Light}
    object: {owner: KafkaCluster, labels: {app: kafka, kafka_cr: events, brokerId: "2"}, spec: {restartPolicy: Never}}
    expect: changed
  - name: borrows the selector of the author's own rule
    object:
      owner: Queue
      labels: {queue: orders, node-id: "4"}
      spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, labelSelector: {matchLabels: {queue: orders}}}]}}}
    expect:
      outcome: changed
      result: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {queue: orders, node-id: null}}}]}}
  - {name: warns a workload's pod that nothing names, object: {owner: Queue, labels: {version: "2"}}, expect: {outcome: warned, says: no label identifies}}
  - {name: has no peers to miss for a bare pod, object: {labels: {}}, expect: unchanged}
