# Use when a gateway belongs in its datacenter and rack, but not on a node with that rack's data pods.
overrides:
  - name: gateways
    match: {podSelector: {matchLabels: {app: gateway}}}
    antiAffinity:
      - topologyKey: hostname
        type: Required
        awayFrom:
          matchLabels: {app: store}
          sameLabels: [datacenter, rack]
  - name: east
    match: {podSelector: {matchLabels: {datacenter: east}}}
    nodes: {require: {example.com/datacenter: east}}
  - name: rack-1
    match: {podSelector: {matchLabels: {rack: r1}}}
    nodes: {require: {example.com/rack: r1}}
  - name: rack-2
    match: {podSelector: {matchLabels: {rack: r2}}}
    nodes: {require: {example.com/rack: r2}}
