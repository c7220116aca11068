# Use when two replicas on one node are worse than one Pending. Rollouts still finish on a full cluster.
antiAffinity:
  - topologyKey: hostname
    type: Required
