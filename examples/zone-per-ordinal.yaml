# Use when each member of a StatefulSet belongs in a zone of its own: db-0 in a, db-1 in b, db-2 in c, db-3 in a again.
overrides:
  - name: members
    match: {ownerKinds: [StatefulSet], podSelector: {matchLabels: {app: db}}}
    nodes:
      require:
        topology.kubernetes.io/zone: {byIndex: [a, b, c]}
