# Node limits, preferences, allowed keys and nodeName. docs/testing.md describes the format.
names:
  - &general {nodes: {require: {pool: general}}}
  - &inGeneral {key: pool, operator: In, values: [general]}
  - &onDisk {matchExpressions: [{key: disk, operator: Exists}]}
  - &byName {matchFields: [{key: metadata.name, operator: In, values: [n0]}]}
defaults: {namespace: shop}
cases:
  - name: mutates with one term in key order
    settings: {nodes: {require: {rack: [r2, r1], disk: "*", cores: "<65", generation: "> 4"}, deny: {role: "*", arch: s390x}}}
    expect: changed
  - name: mutates every term but an empty one
    settings: *general
    object: {terms: [*onDisk, {}, *byName, {matchExpressions: [*inGeneral]}]}
    expect: changed
  - name: mutates a term that the limit rules out
    settings: *general
    object: {terms: [{matchExpressions: [{key: pool, operator: In, values: [gpu]}]}, *onDisk]}
    expect: changed
  - name: accepts a selection that implies the limits
    settings: {nodes: {require: {pool: [a, b], generation: ">4"}, deny: {role: control}}}
    object: {spec: {nodeSelector: {pool: b}}, terms: [{matchExpressions: [{key: generation, operator: Gt, values: ["6"]}, {key: role, operator: DoesNotExist}]}]}
    expect: unchanged
  - name: mutates a term whose operator it does not know
    settings: *general
    object: {terms: [{matchExpressions: [{key: pool, operator: Resembles, values: [general]}]}]}
    expect: changed
  - name: mutates with preferences only on keys that the author left open
    settings: {nodes: {prefer: {capacity: spot, disk: ssd}}}
    object: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 7, preference: *onDisk}]}}}}
    expect: changed

  - name: rejects each conflicting nodeSelector key
    settings: {nodes: {require: {pool: general}, deny: {role: "*"}}}
    object: {spec: {nodeSelector: {pool: gpu, role: control}}}
    expect: refused
  - {name: rejects terms that all conflict, settings: *general, object: {terms: [{matchExpressions: [{key: pool, operator: NotIn, values: [general, gpu]}]}, {}]}, expect: refused}
  - {name: rejects terms that match no node at all, settings: *general, object: {terms: [{}]}, expect: refused}
  - name: warns of a conflict and leaves the selection as written
    settings: {onViolation: Warn, nodes: {require: {pool: general, arch: amd64}, prefer: {disk: ssd}}, tolerations: {add: spot}}
    object: {spec: {nodeSelector: {pool: gpu}}}
    expect: warned
  - {name: rejects an unpinned pod when validating, settings: {<<: *general, mutate: false}, expect: refused}
  - {name: rejects a second term that escapes when validating, settings: {<<: *general, mutate: false}, object: {terms: [{matchExpressions: [*inGeneral]}, *onDisk]}, expect: refused}
  - {name: accepts a missing preference and toleration when validating, settings: {mutate: false, nodes: {prefer: {disk: ssd}}, tolerations: {add: spot}}, expect: unchanged}

  - name: rejects keys outside allowKeys
    settings: {nodes: {allowKeys: kubernetes.io/*}}
    object: {spec: {nodeSelector: {kubernetes.io/os: linux, pool: pci}}, terms: [*byName]}
    expect: refused
  - {name: accepts the policy's own keys, settings: {nodes: {allowKeys: [], require: {pool: general}}}, object: {spec: {nodeSelector: {pool: general}}}, expect: unchanged}
  - name: rejects a key that a gated pod newly selects
    settings: {nodes: {allowKeys: []}}
    object: {spec: {schedulingGates: [{name: wait}], nodeSelector: {disk: ssd, pool: pci}}}
    old: {spec: {schedulingGates: [{name: wait}], nodeSelector: {disk: ssd}}}
    expect: refused

  - {name: rejects nodeName under a limit, settings: {tolerations: {deny: sku}}, object: &bound {spec: {nodeName: n0}}, expect: refused}
  - {name: rejects nodeName when it alone is banned, settings: {allowNodeName: false}, object: {<<: *bound, kind: Deployment}, expect: refused}
  - {name: accepts nodeName when it is allowed, settings: {tolerations: {deny: sku}, allowNodeName: true}, object: *bound, expect: unchanged}
  - {name: accepts the scheduler's nodeName in an audit, settings: {tolerations: {deny: sku}}, user: {}, object: *bound, expect: unchanged}
