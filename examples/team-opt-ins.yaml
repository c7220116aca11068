# Use to let teams choose hard zone spread, or spot nodes, by a pod annotation. They can choose nothing else.
highAvailability: true
tolerations: {allow: "[]"}
overrides:
  - name: hard-zones
    match: {podAnnotations: {example.com/spread: hard}}
    spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
  - name: spot
    match: {podAnnotations: {example.com/capacity: spot}}
    nodes: {prefer: {karpenter.sh/capacity-type: spot}}
    tolerations: {add: ["spot:NoSchedule"]}
