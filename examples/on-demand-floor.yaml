# Use to keep two replicas of each service on on-demand nodes, and put the rest on spot.
nodes: {prefer: {karpenter.sh/capacity-type: spot}}
overrides:
  - name: floor
    match: {firstReplicas: 2, ownerKinds: [Deployment, StatefulSet]}
    nodes:
      require: {karpenter.sh/capacity-type: on-demand}
      prefer: {karpenter.sh/capacity-type: "[]"}
