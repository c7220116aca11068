# Rules for one replica, and rules that a pod picks for itself. docs/testing.md describes the format.
names:
  - &byRack {nodes: {require: {rack: {fromLabel: rack, among: [r1, r2]}}}}
  - &racks [{name: one, labels: {rack: r1}}, {name: two, labels: {rack: r2}}, {name: three, labels: {rack: r3}}]
  - &byIndex {nodes: {require: {rack: {byIndex: [r1, r2]}}}}
  - &floor {overrides: [{name: floor, match: {firstReplicas: 2}, nodes: {require: {rack: r1}}}]}
  - &optIn {overrides: [{name: strict, match: {podAnnotations: {example.com/spread: hard*}}, spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}], antiAffinity: []}]}
  - &store {kind: StatefulSet, replicas: 4}
  - &pod {name: web-new, owner: ReplicaSet, labels: {app: web, pod-template-hash: abc}}
  - &early {<<: *pod, annotations: {pod-placement/added: early replica from firstReplicas (override "floor")}}
  - &set {kind: ReplicaSet, replicas: 5}
defaults: {namespace: shop, nodes: *racks}
cases:
  - {name: sends a pod to the rack that it names, settings: *byRack, object: {labels: {rack: r2}}, expect: {outcome: changed, runsOn: two}}
  - {name: lets a pod that names none use any listed rack, settings: *byRack, expect: {outcome: changed, runsOn: [one, two]}}
  - {name: refuses a rack that is not listed, settings: *byRack, object: {labels: {rack: r3}}, expect: {outcome: refused, says: r3}}
  - {name: warns where there is neither a label nor a list, settings: {nodes: {require: {rack: {fromLabel: rack}}}}, expect: {outcome: warned, adds: []}}

  - {name: sends replica 1 to the second value, settings: *byIndex, object: *store, replica: 1, expect: {outcome: changed, runsOn: two}}
  - {name: starts the list again for replica 2, settings: *byIndex, object: *store, replica: 2, expect: {outcome: changed, runsOn: one}}
  - {name: lets a pod with no ordinal use the whole list, settings: *byIndex, expect: {outcome: changed, runsOn: [one, two]}}
  - name: refuses a workload of which only later replicas conflict
    settings: *byIndex
    object: {<<: *store, spec: {nodeSelector: {rack: r1}}}
    expect: {outcome: refused, says: rack=r2}

  - {name: holds a StatefulSet's low ordinal to the floor, settings: *floor, object: *store, replica: 1, expect: {outcome: changed, overrides: floor, runsOn: one}}
  - {name: frees the ordinals above the floor, settings: *floor, object: *store, replica: 2, expect: {outcome: unchanged, overrides: []}}
  - name: holds a Deployment's pod while the floor is not full, and has it removed last
    settings: *floor
    object: *pod
    cluster: [*set, {<<: *early, name: web-1}, {<<: *pod, name: web-2}]
    expect: {outcome: changed, runsOn: one, result: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "1000"}}}}
  - {name: frees it once the floor is full, settings: *floor, object: *pod, cluster: [*set, {<<: *early, name: web-1}, {<<: *early, name: web-2}], expect: unchanged}
  - {name: holds it if its siblings cannot be read, settings: *floor, object: *pod, hostError: Forbidden, expect: {outcome: changed, runsOn: one}}
  - {name: takes either outcome when validating, settings: {<<: *floor, mutate: false}, object: *pod, expect: unchanged}

  - name: lets a team opt in by an annotation
    settings: *optIn
    object: {annotations: {example.com/spread: hard-please}}
    expect: {outcome: changed, overrides: strict, adds: hard spread on topology.kubernetes.io/zone}
  - {name: passes over another value of it, settings: *optIn, object: {annotations: {example.com/spread: soft}}, expect: unchanged}
