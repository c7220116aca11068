# Adding and limiting tolerations. docs/testing.md describes the format.
names:
  - &gpu {key: sku, value: gpu, effect: NoSchedule}
  - &denyGpu {tolerations: {deny: ["sku=gpu:NoSchedule"]}}
  - &allowNone {tolerations: {allow: []}}
  - &default {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
  - &forGpus {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  - &oneGpu {initContainers: [{name: init, resources: {limits: {nvidia.com/gpu: "1"}}}], tolerations: [*forGpus]}
  - &daemons [{key: node.kubernetes.io/pid-pressure, operator: Exists, effect: NoSchedule}, {key: node.kubernetes.io/network-unavailable, operator: Exists, effect: NoSchedule}]
defaults: {namespace: shop}
cases:
  - name: mutates with every form of entry
    settings: {tolerations: {add: ["a=1:NoSchedule, b=2", "c:noexecute", d, {key: e, value: 5}, "*:PreferNoSchedule"]}}
    object: {spec: {tolerations: [{key: a, value: "2"}]}}
    expect: changed
  - {name: accepts a pod that already covers the entry, settings: {tolerations: {add: "sku=gpu:NoSchedule"}}, object: {spec: {tolerations: [{key: sku, operator: Exists}]}}, expect: unchanged}
  - name: mutates the API server's 300 seconds to the last entry's
    settings: {tolerations: {add: [{<<: *default, tolerationSeconds: 60}, {<<: *default, tolerationSeconds: 30}]}}
    object: {spec: {tolerations: [*default]}}
    expect: changed
  - {name: mutates the API server's 300 seconds to for ever, settings: {tolerations: {add: "node.kubernetes.io/unreachable:NoExecute"}}, object: {spec: {tolerations: [*default]}}, expect: changed}
  - {name: accepts the author's own seconds, settings: &fast {tolerations: {add: [{<<: *default, tolerationSeconds: 30}]}}, object: {spec: {tolerations: [{<<: *default, tolerationSeconds: 600}]}}, expect: unchanged}
  - {name: accepts 300 seconds in a DaemonSet as the author's, settings: *fast, object: {kind: DaemonSet, spec: {tolerations: [*default]}}, expect: unchanged}

  - {name: rejects a denied toleration, settings: *denyGpu, object: {spec: {tolerations: [*gpu]}}, expect: refused}
  - name: rejects every wider spelling of it
    settings: *denyGpu
    object: {spec: {tolerations: [{operator: Exists}, {operator: Exists, effect: NoSchedule}, {key: sku, operator: Exists}, {key: sku, value: gpu}, {key: sku, operator: Gt, value: "1"}]}}
    expect: refused
  - {name: accepts another value or effect, settings: *denyGpu, object: {spec: {tolerations: [{key: sku, value: cpu}, {key: sku, value: gpu, effect: NoExecute}]}}, expect: unchanged}
  - {name: rejects what both deny and allow name, settings: {tolerations: {allow: sku, deny: sku=gpu}}, object: {spec: {tolerations: [*gpu]}}, expect: refused}
  - {name: accepts what allow covers, settings: {tolerations: {allow: sku}}, object: {spec: {tolerations: [*gpu]}}, expect: unchanged}
  - name: rejects more seconds than allow gives
    settings: {tolerations: {allow: [{key: drain, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]}}
    object: {spec: {tolerations: [{key: drain, effect: NoExecute, tolerationSeconds: 60}, {key: drain, operator: Exists, effect: NoExecute}]}}
    expect: refused
  - {name: accepts what add covers even against deny, settings: {tolerations: {add: "sku=gpu:NoSchedule", allow: [], deny: "*"}}, object: {spec: {tolerations: [*gpu, *default]}}, expect: unchanged}
  - {name: accepts a requested extended resource against allow, settings: *allowNone, object: {spec: *oneGpu}, expect: unchanged}
  - {name: rejects a requested extended resource against deny, settings: {tolerations: {deny: nvidia.com/gpu}}, object: {spec: *oneGpu}, expect: refused}
  - name: rejects a toleration earned by a request for zero
    settings: *allowNone
    object: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 0e3}}}], tolerations: [*forGpus]}}
    expect: refused
  - {name: accepts what the DaemonSet controller adds anyway, settings: *allowNone, object: {kind: DaemonSet, spec: {hostNetwork: true, tolerations: *daemons}}, expect: unchanged}
  - {name: rejects network-unavailable off the host network, settings: *allowNone, object: {kind: DaemonSet, spec: {tolerations: *daemons}}, expect: refused}
  - {name: rejects them under a forged DaemonSet owner, settings: *allowNone, object: {owner: DaemonSet, spec: {tolerations: *daemons}}, expect: refused}

  - name: rejects only what an update adds or lengthens
    settings: *allowNone
    object: {spec: {tolerations: [{key: old}, {key: drain, effect: NoExecute, tolerationSeconds: 600}, *gpu]}}
    old: {spec: {tolerations: [{key: drain, effect: NoExecute, tolerationSeconds: 60}, {key: old}]}}
    expect: refused
  - name: rejects with ten violations and a count
    settings: *allowNone
    object: {spec: {tolerations: [{key: a}, {key: b}, {key: c}, {key: d}, {key: e}, {key: f}, {key: g}, {key: h}, {key: i}, {key: j}, {key: k}, {key: l}]}}
    expect: refused
  - name: warns with the author's text escaped and cut
    settings: {<<: *allowNone, onViolation: Warn}
    object: {spec: {tolerations: [{key: "a\n\"b\u001b[31m", value: 日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語}]}}
    expect: warned
