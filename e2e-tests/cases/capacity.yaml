# Replicas that cannot be placed. docs/testing.md describes the format.
names:
  - &host kubernetes.io/hostname
  - &term {topologyKey: *host, labelSelector: {matchLabels: {app: web}}}
  - &apart {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [*term]}}}
  - &brokers {kind: StatefulSet, spec: *apart}
  - &warn {capacity: Warn}
  - &deny {capacity: Deny}
  - &hardZone {topologyKey: zone, whenUnsatisfiable: DoNotSchedule}
  - &tainted {taints: [{key: sku, value: gpu, effect: NoSchedule}]}
defaults: {namespace: shop}
cases:
  - {name: warns of three brokers on one node, settings: *warn, object: *brokers, nodes: [{}], expect: warned}
  - {name: accepts three brokers on three nodes, settings: *deny, object: *brokers, nodes: [{}, {}, {}], expect: unchanged}
  - name: rejects and says why nodes are out
    settings: *deny
    object: {kind: StatefulSet, spec: {<<: *apart, nodeSelector: {pool: a}}}
    nodes: [{labels: {pool: a}}, {labels: {pool: a}}, {}, {}, {labels: {pool: a}, <<: *tainted}, {labels: {pool: a}, unschedulable: true}]
    expect: refused
  - {name: warns when no node is selected, settings: *warn, object: {kind: Deployment, spec: {nodeSelector: {pool: gone}}}, nodes: [{}, {}], expect: warned}
  - name: rejects by the policy's own additions
    settings: {<<: *deny, antiAffinity: [{topologyKey: zone, type: Required}], tolerations: {add: sku}}
    object: {kind: Deployment}
    nodes: [{zone: a}, {zone: a}, {zone: b, <<: *tainted}]
    expect: refused
  - name: accepts any number on a node without the anti-affinity key
    settings: {<<: *deny, antiAffinity: [{topologyKey: zone, type: Required}]}
    object: {kind: Deployment, replicas: 2000000000}
    nodes: [{zone: a}, {}]
    expect: unchanged
  - {name: warns of hard spread with no zone labels, settings: {<<: *warn, spread: [*hardZone]}, object: {kind: Deployment}, nodes: [{}, {}], expect: warned}
  - {name: warns of too few zones for minDomains, settings: {<<: *warn, spread: [{<<: *hardZone, minDomains: 3}]}, object: {kind: Deployment, replicas: 5}, nodes: [{zone: a}, {zone: b}], expect: warned}
  - name: warns of a tainted zone that still counts
    settings: {<<: *warn, spread: [{<<: *hardZone, nodeTaintsPolicy: Ignore}]}
    object: {kind: Deployment}
    nodes: [{zone: a}, {zone: b, <<: *tainted}]
    expect: warned
  - {name: accepts a tainted zone that does not count, settings: {<<: *deny, spread: [*hardZone]}, object: {kind: Deployment}, nodes: [{zone: a}, {zone: b, <<: *tainted}], expect: unchanged}
  - name: warns of a small zone that holds back the others
    settings: {<<: *warn, spread: [*hardZone]}
    object: {<<: *brokers, replicas: 7}
    nodes: [{zone: a}, {zone: b}, {zone: b}, {zone: b}, {zone: c}, {zone: c}, {zone: c}]
    expect: warned
  - name: warns of zone and node spread that stall each other
    settings: {<<: *warn, spread: [*hardZone, {<<: *hardZone, topologyKey: hostname}]}
    object: {kind: Deployment, replicas: 8}
    nodes: [{zone: a}, {zone: b}, {zone: b}]
    expect: warned
  - name: accepts a term that each replica has to itself
    settings: *deny
    object: {kind: StatefulSet, spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{<<: *term, matchLabelKeys: [apps.kubernetes.io/pod-index]}]}}}}
    nodes: [{}]
    expect: unchanged
  - name: accepts the toleration that an extended resource brings
    settings: *deny
    object: {kind: Deployment, spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: "1"}}}]}}
    nodes: [{taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}]
    expect: unchanged
  - name: accepts replicas that an override treats unalike
    settings: {<<: *deny, overrides: [{name: first, match: {podSelector: {matchLabels: {apps.kubernetes.io/pod-index: 0}}}, nodes: {require: {disk: ssd}}}]}
    object: *brokers
    nodes: [{labels: {disk: ssd}}, {}, {}]
    expect: unchanged
  - {name: accepts a template for another scheduler, settings: *deny, object: {kind: StatefulSet, spec: {<<: *apart, schedulerName: volcano}}, nodes: [{}], expect: unchanged}
  - {name: accepts a Pod without reading Nodes, settings: *deny, object: {spec: {nodeSelector: {pool: gone}}}, nodes: [{}], expect: unchanged}
  - {name: accepts an audit without reading Nodes, settings: *deny, user: {}, object: *brokers, nodes: [{}], expect: unchanged}

  - {name: warns of soft spread on a missing key, settings: {<<: *deny, highAvailability: true, antiAffinity: []}, object: {kind: Deployment}, nodes: [{}, {}], expect: warned}
  - {name: accepts high availability without zones, settings: {<<: *deny, highAvailability: true}, object: {kind: Deployment}, nodes: [{}, {}], expect: unchanged}
  - {name: warns of a rollout that cannot start, settings: *deny, object: {kind: Deployment, spec: *apart}, nodes: [{}, {}, {}], expect: warned}
  - {name: accepts a rollout whose 25% comes to one pod, settings: *deny, object: {kind: Deployment, replicas: 4, spec: *apart}, nodes: [{}, {}, {}, {}], expect: unchanged}
  - name: accepts a rollout with no surge
    settings: *deny
    object: {kind: Deployment, spec: *apart, patch: {spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}}}}
    nodes: [{}, {}, {}]
    expect: unchanged
  - {name: accepts a rollout under the policy's own term, settings: {<<: *deny, antiAffinity: [{topologyKey: hostname, type: Required}]}, object: {kind: Deployment}, nodes: [{}, {}, {}], expect: unchanged}

  - {name: rejects scaling past the nodes, settings: *deny, object: *brokers, old: {replicas: 2}, nodes: [{}, {}], expect: refused}
  - {name: warns of a shortfall that scaling down leaves, settings: *deny, object: *brokers, old: {replicas: 5}, nodes: [{}], expect: warned}
  - {name: warns of an old shortfall on an image bump, settings: *deny, object: {kind: StatefulSet, spec: {<<: *apart, containers: [{name: main, image: "web:2"}]}}, old: {spec: *apart}, nodes: [{}], expect: warned}
  - {name: warns if a cordoned node would cover it, settings: *deny, object: *brokers, old: {replicas: 2}, nodes: [{}, {}, {unschedulable: true}], expect: warned}
  - {name: warns under onViolation Warn, settings: {<<: *deny, onViolation: Warn}, object: *brokers, nodes: [{}], expect: warned}
  - {name: warns of kubectl scale and never refuses it, settings: *deny, object: {<<: *brokers, replicas: 2}, scaleTo: 4, nodes: [{}, {}], expect: warned}
  - {name: accepts kubectl scale offline if capacity is off here, settings: {<<: *deny, overrides: [{match: {namespaces: shop}, capacity: Ignore}]}, object: *brokers, scaleTo: 4, expect: unchanged}
  - {name: warns if scaling cannot read the Namespace, settings: {<<: *deny, namespaceAnnotations: true}, object: *brokers, old: {replicas: 2}, nodes: [{}], expect: warned}
  - name: warns if only the old template needs the unreadable Namespace
    settings: {<<: *deny, overrides: [{match: {podSelector: {matchLabels: {app: old}}, namespaceSelector: {}}, highAvailability: true}]}
    object: *brokers
    old: {labels: {app: old}}
    nodes: [{}]
    expect: warned
  - {name: warns if Nodes are not granted, settings: *deny, object: *brokers, hostError: NotGranted, expect: warned}
  - {name: warns without listing Nodes if RBAC forbids it, settings: *deny, object: *brokers, hostError: Forbidden, expect: warned}
