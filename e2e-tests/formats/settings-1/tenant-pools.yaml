# Use on a shared cluster, where each team stays on its own pool and only node agents go everywhere.
nodes: {require: {pool: general}}
tolerations: {allow: []}
overrides:
  - name: payments
    match: {namespaceSelector: {matchLabels: {team: payments}}}
    nodes: {require: {pool: payments}}
    tolerations: {add: ["pool=payments:NoSchedule"]}
  # An author can fake an owner kind but not a namespace, so the namespace is what guards this.
  - name: node-agents
    match: {namespaces: [monitoring], ownerKinds: [DaemonSet]}
    nodes: {require: {pool: []}}
    tolerations: {allow: "*"}
