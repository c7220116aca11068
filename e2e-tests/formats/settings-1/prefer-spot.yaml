# Use to fill cheap spot nodes first and fall back to on-demand ones. StatefulSets stay off spot.
nodes: {prefer: {karpenter.sh/capacity-type: spot}}
tolerations: {add: ["spot:NoSchedule"]}
overrides:
  - name: stateful
    match: {ownerKinds: [StatefulSet]}
    nodes:
      prefer: {karpenter.sh/capacity-type: []}
      deny: {karpenter.sh/capacity-type: spot}
    tolerations: {add: []}
