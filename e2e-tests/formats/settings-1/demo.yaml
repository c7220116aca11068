# Use to see the policy at work: it is what `make demo` runs.
highAvailability: true
capacity: Warn
tolerations:
  deny: [sku]
overrides:
  - name: gpu-jobs
    match: {resources: [nvidia.com/gpu]}
    nodes: {require: {pool: gpu}}
    tolerations: {add: ["sku=gpu:NoSchedule"]}
