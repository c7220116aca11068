# A small cluster for `pod-placement report` and `explain`: seven nodes in three zones, and what runs on them.
# It is what `kubectl get nodes,pods,pvc,pv -A -o yaml` gives, less the fields that are not read.
apiVersion: v1
kind: List
items:
  - &node
    apiVersion: v1
    kind: Node
    status: {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
    metadata: {name: node-a1, labels: {kubernetes.io/hostname: node-a1, topology.kubernetes.io/zone: eu-a}}
  - <<: *node
    metadata: {name: node-a2, labels: {kubernetes.io/hostname: node-a2, topology.kubernetes.io/zone: eu-a}}
  - <<: *node
    metadata: {name: node-a3, labels: {kubernetes.io/hostname: node-a3, topology.kubernetes.io/zone: eu-a}}
  - <<: *node
    metadata: {name: node-b1, labels: {kubernetes.io/hostname: node-b1, topology.kubernetes.io/zone: eu-b}}
  - <<: *node
    metadata: {name: node-b2, labels: {kubernetes.io/hostname: node-b2, topology.kubernetes.io/zone: eu-b}}
  - <<: *node
    metadata: {name: node-c1, labels: {kubernetes.io/hostname: node-c1, topology.kubernetes.io/zone: eu-c}}
  - <<: *node
    metadata: {name: node-c2, labels: {kubernetes.io/hostname: node-c2, topology.kubernetes.io/zone: eu-c}}
    spec: {taints: [{key: sku, value: gpu, effect: NoSchedule}]}

  # Started while the other zones were full.
  - apiVersion: v1
    kind: Pod
    metadata: &checkout
      name: checkout-7c9b6-kb0
      namespace: shop
      labels: {app: checkout, pod-template-hash: 7c9b6}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: checkout-7c9b6, controller: true}]
      annotations: {pod-placement/added: soft spread on topology.kubernetes.io/zone from highAvailability}
    spec:
      <<: &checkout-spec
        containers: [{name: main, resources: {requests: {cpu: 250m}}}]
        topologySpreadConstraints:
          - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: checkout, pod-template-hash: 7c9b6}}}
      nodeName: node-a1
  - {apiVersion: v1, kind: Pod, metadata: {<<: *checkout, name: checkout-7c9b6-qf1}, spec: {<<: *checkout-spec, nodeName: node-a2}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *checkout, name: checkout-7c9b6-wh2}, spec: {<<: *checkout-spec, nodeName: node-a3}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *checkout, name: checkout-7c9b6-xd3}, spec: {<<: *checkout-spec, nodeName: node-a1}}

  # Older than the policy.
  - apiVersion: v1
    kind: Pod
    metadata: &cart
      name: cart-7c9b6-kb0
      namespace: shop
      labels: {app: cart, pod-template-hash: 7c9b6}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cart-7c9b6, controller: true}]
    spec:
      <<: &cart-spec
        containers: [{name: main, resources: {requests: {cpu: 250m}}}]
      nodeName: node-b1
  - {apiVersion: v1, kind: Pod, metadata: {<<: *cart, name: cart-7c9b6-qf1}, spec: {<<: *cart-spec, nodeName: node-b1}}

  # Its volumes are all in one zone.
  - apiVersion: v1
    kind: Pod
    metadata: &postgres
      name: postgres-0
      namespace: data
      labels: {app: postgres}
      ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: postgres, controller: true}]
    spec:
      <<: &postgres-spec
        containers: [{name: main, resources: {requests: {cpu: 1}}}]
      nodeName: node-a1
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-postgres-0}}]
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-postgres-0, namespace: data}, spec: {volumeName: disk-0}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-0}
    spec: &in-eu-a
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [eu-a]}]}]}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *postgres, name: postgres-1}, spec: {<<: *postgres-spec, nodeName: node-a2, volumes: [{name: data, persistentVolumeClaim: {claimName: data-postgres-1}}]}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-postgres-1, namespace: data}, spec: {volumeName: disk-1}}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk-1}, spec: *in-eu-a}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *postgres, name: postgres-2}, spec: {<<: *postgres-spec, nodeName: node-a3, volumes: [{name: data, persistentVolumeClaim: {claimName: data-postgres-2}}]}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-postgres-2, namespace: data}, spec: {volumeName: disk-2}}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk-2}, spec: *in-eu-a}

  # Uneven.
  - apiVersion: v1
    kind: Pod
    metadata: &search
      name: search-7c9b6-kb0
      namespace: shop
      labels: {app: search, pod-template-hash: 7c9b6}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: search-7c9b6, controller: true}]
      annotations: {pod-placement/added: soft spread on topology.kubernetes.io/zone from highAvailability}
    spec:
      <<: &search-spec
        containers: [{name: main, resources: {requests: {cpu: 250m}}}]
        topologySpreadConstraints:
          - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: search, pod-template-hash: 7c9b6}}}
      nodeName: node-a2
  - {apiVersion: v1, kind: Pod, metadata: {<<: *search, name: search-7c9b6-qf1}, spec: {<<: *search-spec, nodeName: node-b1}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *search, name: search-7c9b6-wh2}, spec: {<<: *search-spec, nodeName: node-b1}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *search, name: search-7c9b6-xd3}, spec: {<<: *search-spec, nodeName: node-b2}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *search, name: search-7c9b6-zg4}, spec: {<<: *search-spec, nodeName: node-b2}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *search, name: search-7c9b6-kd5}, spec: {<<: *search-spec, nodeName: node-c1}}

  # The third replica has no room.
  - apiVersion: v1
    kind: Pod
    metadata: &indexer
      name: indexer-7c9b6-kb0
      namespace: data
      labels: {app: indexer, pod-template-hash: 7c9b6}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: indexer-7c9b6, controller: true}]
    spec:
      <<: &indexer-spec
        containers: [{name: main, resources: {requests: {cpu: 3}}}]
      nodeName: node-b2
  - {apiVersion: v1, kind: Pod, metadata: {<<: *indexer, name: indexer-7c9b6-qf1}, spec: {<<: *indexer-spec, nodeName: node-c1}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *indexer, name: indexer-7c9b6-wh2}, spec: {<<: *indexer-spec}}

  # Healthy.
  - apiVersion: v1
    kind: Pod
    metadata: &web
      name: web-7c9b6-kb0
      namespace: shop
      labels: {app: web, pod-template-hash: 7c9b6}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-7c9b6, controller: true}]
      annotations: {pod-placement/added: soft spread on topology.kubernetes.io/zone from highAvailability}
    spec:
      <<: &web-spec
        containers: [{name: main, resources: {requests: {cpu: 250m}}}]
        topologySpreadConstraints:
          - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web, pod-template-hash: 7c9b6}}}
      nodeName: node-a3
  - {apiVersion: v1, kind: Pod, metadata: {<<: *web, name: web-7c9b6-qf1}, spec: {<<: *web-spec, nodeName: node-b1}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *web, name: web-7c9b6-wh2}, spec: {<<: *web-spec, nodeName: node-c1}}
