# Overrides and Namespace annotations. docs/testing.md describes the format.
names:
  - &gpuTeam
    tolerations: {deny: sku}
    overrides: [{name: gpu-jobs, match: {namespaces: ml-*, resources: nvidia.com/gpu}, tolerations: {add: "sku=gpu:NoSchedule"}}]
  - &gpuPod {containers: [{name: main, resources: {requests: {nvidia.com/gpu: 1}}}]}
  - &byTeam {overrides: [{name: payments, match: {namespaceSelector: {matchLabels: {team: payments}}}, nodes: {require: {pool: pci}}}]}
  - &byOwner
    overrides:
      - {name: deployments, match: {ownerKinds: [Deployment]}, tolerations: {add: a}}
      - {name: replica-sets, match: {ownerKinds: [ReplicaSet]}, tolerations: {add: b}}
      - {name: jobs, match: {ownerKinds: [job]}, tolerations: {add: c}}
      - {name: bare, match: {ownerKinds: None}, tolerations: {add: d}}
      - {name: rollouts, match: {ownerKinds: Rollout}, tolerations: {add: e}}
  - &annotated {namespaceAnnotations: true}
defaults: {namespace: shop}
cases:
  - {name: mutates to grant a denied taint, settings: *gpuTeam, namespace: ml-train, object: {spec: *gpuPod}, expect: changed}
  - {name: accepts a pod that meets only one matcher, settings: *gpuTeam, namespace: ml-train, expect: unchanged}
  - {name: rejects the rest of deny under the override, settings: *gpuTeam, namespace: ml-train, object: {spec: {<<: *gpuPod, tolerations: [{key: sku, value: tpu}]}}, expect: refused}
  - name: mutates with node maps merged key by key
    settings:
      nodes: {require: {dc: east, disk: hdd, tier: a, arch: amd64}}
      overrides: [{name: rack-1, match: {podSelector: {matchExpressions: [{key: app, operator: Exists}]}}, nodes: {require: {rack: r1, disk: ssd, tier: [], arch: null}}}]
    expect: changed
  - name: mutates with tolerations that accumulate until cleared
    settings:
      tolerations: {add: dropped}
      overrides: [{name: clear, tolerations: {add: []}}, {name: first, tolerations: {add: a}}, {name: second, tolerations: {add: b}}]
    expect: changed
  - name: accepts anything once an override lifts the limits
    settings:
      tolerations: {allow: [], deny: sku}
      nodes: {allowKeys: []}
      overrides: [{name: agents, match: {namespaces: shop}, tolerations: {allow: "*", deny: []}, nodes: {allowKeys: "*"}}]
    object: {spec: {nodeName: n0, nodeSelector: {pool: pci}, tolerations: [{operator: Exists}]}}
    expect: unchanged
  - name: mutates once on a spread key that two overrides repeat
    settings:
      antiAffinity: []
      overrides: [{name: a, spread: [{topologyKey: zone, maxSkew: 2}, {topologyKey: rack}]}, {name: b, zoneKey: rack}]
    expect: changed
  - name: rejects a pod between two overrides that contradict
    settings: {overrides: [{name: a, nodes: {require: {pool: x}}}, {name: b, nodes: {deny: {pool: x}}}]}
    expect: refused

  - {name: mutates a Deployment's pod by its hash, settings: *byOwner, object: {owner: ReplicaSet, labels: {pod-template-hash: abc}}, expect: changed}
  - {name: mutates a Rollout's pod by its hash, settings: *byOwner, object: {owner: ReplicaSet, labels: {rollouts-pod-template-hash: abc}}, expect: changed}
  - {name: mutates a bare pod as None, settings: *byOwner, expect: changed}
  - {name: accepts a CronJob as a Job, settings: *byOwner, object: {kind: CronJob}, expect: unchanged}

  - {name: mutates by the Namespace's labels, settings: *byTeam, namespaceMetadata: {labels: {team: payments}}, expect: changed}
  - {name: accepts another team's pod, settings: *byTeam, namespaceMetadata: {labels: {team: search}}, expect: unchanged}
  - {name: rejects and names the override, settings: *byTeam, namespaceMetadata: {labels: {team: payments}}, object: {spec: {nodeSelector: {pool: general}}}, expect: refused}
  - {name: rejects if the Namespace cannot be read even under Warn, settings: {<<: *byTeam, onViolation: Warn}, hostError: NotGranted, expect: refused}
  - {name: rejects if the Namespace does not exist, settings: *byTeam, expect: refused}
  - name: accepts without the Namespace if another matcher already fails
    settings: {overrides: [{name: a, match: {namespaces: other, namespaceSelector: {matchLabels: {team: x}}}, highAvailability: true}]}
    expect: unchanged

  - name: mutates by the Namespace's annotations
    settings: *annotated
    namespaceMetadata:
      annotations:
        scheduler.alpha.kubernetes.io/node-selector: "pool=gpu, env = test"
        scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key": "sku", "value": "gpu", "effect": "NoSchedule"}]'
    expect: changed
  - name: rejects a toleration outside the whitelist
    settings: *annotated
    namespaceMetadata: {annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"key": "spot", "operator": "Exists"}]'}}
    object: {spec: {tolerations: [{key: spot}, {key: sku}]}}
    expect: refused
  - name: accepts anything under an empty whitelist
    settings: *annotated
    namespaceMetadata: {annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: "[]"}}
    object: {spec: {tolerations: [{key: sku}]}}
    expect: unchanged
  - name: rejects a default toleration that would lift a limit
    settings: {<<: *annotated, tolerations: {deny: sku}}
    namespaceMetadata: {annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key": "sku", "operator": "Exists"}]'}}
    expect: refused
  - name: rejects a node selector that would lift a limit
    settings: {<<: *annotated, nodes: {require: {pool: general}}}
    namespaceMetadata: {annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=pci}}
    expect: refused
  - name: rejects an annotation that does not parse
    settings: *annotated
    namespaceMetadata: {annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: "[{"}}
    expect: refused
  - name: rejects a misspelt field rather than read a wildcard
    settings: *annotated
    namespaceMetadata: {annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"kye": "sku", "operator": "Exists"}]'}}
    expect: refused
