# Use when a gateway belongs in its datacenter and rack, but not on a node with that rack's data pods.
overrides:
  - name: racks
    match: {podSelector: {matchExpressions: [{key: app, operator: In, values: [gateway, store]}]}}
    nodes:
      require:
        example.com/datacenter: {fromLabel: datacenter}
        example.com/rack: {fromLabel: rack}
  - name: gateways
    match: {podSelector: {matchLabels: {app: gateway}}}
    antiAffinity:
      - topologyKey: hostname
        type: Required
        awayFrom:
          matchLabels: {app: store}
          sameLabels: [datacenter, rack]
