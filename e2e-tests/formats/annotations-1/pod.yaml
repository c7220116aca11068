# A Pod as 0.2.0 leaves it, with every kind of line that the record can have. Its author wrote only the first toleration.
apiVersion: v1
kind: Pod
metadata:
  name: web-abc-1
  labels: {app: web, pod-template-hash: abc}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, uid: "1", controller: true}]
  annotations:
    controller.kubernetes.io/pod-deletion-cost: "1000"
    pod-placement/added: |-
      toleration sku=gpu:NoSchedule from tolerations.add
      nodes with pool in (a,b) from nodes.require
      preferred nodes with disk=ssd (weight 50) from nodes.prefer
      hard spread on rack from spread
      required anti-affinity on kubernetes.io/hostname from antiAffinity
      soft spread on topology.kubernetes.io/zone from spread
      anti-affinity on topology.kubernetes.io/zone (weight 100) from spread
      early replica from firstReplicas (override "floor")
spec:
  containers: [{name: main, image: "web:1"}]
  tolerations:
    - {key: own, operator: Exists}
    - {key: sku, operator: Equal, value: gpu, effect: NoSchedule}
  topologySpreadConstraints:
    - {topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: &peers {matchLabels: {app: web}}}
    - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: *peers}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [a, b]}]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 50, preference: {matchExpressions: [{key: disk, operator: In, values: [ssd]}]}}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: *peers}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 100, podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: *peers}}
