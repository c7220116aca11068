# Use to hear at `kubectl apply` that replicas will stay Pending. It refuses only where the pool cannot grow.
capacity: Warn
overrides:
  - name: fixed-pool
    match: {namespaces: [databases]}
    capacity: Deny
