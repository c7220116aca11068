apiVersion: v1
kind: Node
metadata:
  name: general-a
  labels: {kubernetes.io/hostname: general-a, topology.kubernetes.io/zone: a, pool: general}
---
apiVersion: v1
kind: Node
metadata:
  name: general-b
  labels: {kubernetes.io/hostname: general-b, topology.kubernetes.io/zone: b, pool: general}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-a
  labels: {kubernetes.io/hostname: gpu-a, topology.kubernetes.io/zone: a, pool: gpu}
spec:
  taints: [{key: sku, value: gpu, effect: NoSchedule}]
