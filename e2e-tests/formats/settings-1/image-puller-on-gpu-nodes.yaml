# Use when a DaemonSet whose chart you do not control must run on the tainted GPU nodes, and only there.
overrides:
  - name: image-puller
    match:
      ownerKinds: [DaemonSet]
      podSelector: {matchLabels: {app: image-puller}}
    nodes: {require: {pool: gpu}}
    tolerations: {add: ["sku=gpu:NoSchedule"]}
