# The annotation that lists what the policy added. docs/testing.md describes the format.
names:
  - &general {nodes: {require: {pool: general}}}
  - &rules {highAvailability: true, nodes: {require: {pool: general}}, tolerations: {add: spot}}
  - &copied
    labels: {app: web-debug}
    annotations: {pod-placement/added: soft spread on kubernetes.io/hostname from spread}
    spec: {topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}]}
  - &claimed
    annotations: {pod-placement/added: toleration sku from tolerations.add}
    spec: {tolerations: [{key: sku, operator: Exists}]}
defaults: {namespace: shop}
cases:
  - name: names each rule and the override that it came from
    settings: {<<: *general, overrides: [{name: cheap, tolerations: {add: "spot:NoSchedule"}}]}
    expect: {outcome: changed, overrides: cheap, adds: [nodes with pool=general, "toleration spot:NoSchedule"]}
  - {name: gives a Pod's rules back when its manifest is applied again, settings: *rules, oldSettings: *rules, expect: changed}
  - name: gives back the old rules and not today's
    settings: {nodes: {require: {pool: new}}}
    oldSettings: *general
    nodes: &pools [{name: old, labels: {pool: general}}, {name: new, labels: {pool: new}}]
    expect: {outcome: changed, runsOn: old}
  - name: replaces a copied rule that selects the original's peers
    settings: {spread: [{topologyKey: hostname}], antiAffinity: []}
    object: *copied
    expect: {outcome: changed, result: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {app: web-debug}}}]}}}
  - name: moves a restored pod to today's pool
    settings: {nodes: {require: {pool: new}}}
    object:
      annotations: {pod-placement/added: nodes with pool=general from nodes.require}
      terms: [{matchExpressions: [{key: pool, operator: In, values: [general]}]}]
    nodes: *pools
    expect: {outcome: changed, adds: nodes with pool=new, runsOn: new}
  - name: warns that a DaemonSet will move with the settings
    settings: {nodes: {require: {pool: new}}}
    object:
      kind: DaemonSet
      annotations: {pod-placement/added: nodes with pool=general from nodes.require}
      terms: [{matchExpressions: [{key: pool, operator: In, values: [general]}]}]
      spec: {containers: [{name: main, image: "web:2"}]}
    old: {spec: {}}
    nodes: *pools
    expect: {outcome: warned, runsOn: new}
  - {name: keeps a rule that another instance may have added, settings: {tolerations: {deny: other}}, object: *claimed, expect: unchanged}
  - {name: drops a denied toleration that claims to be the policy's, settings: {tolerations: {deny: sku}}, object: *claimed, expect: {outcome: changed, adds: []}}
  - {name: gives that claim no weight when validating, settings: {tolerations: {deny: sku}, mutate: false}, object: *claimed, expect: refused}
