apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: nginx}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: shop}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: train, image: pytorch/pytorch, resources: {limits: {nvidia.com/gpu: 1}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kafka, namespace: shop}
spec:
  replicas: 3
  serviceName: kafka
  selector: {matchLabels: {app: kafka}}
  template:
    metadata: {labels: {app: kafka}}
    spec:
      containers: [{name: kafka, image: apache/kafka}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: kafka}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: anywhere, namespace: shop}
spec:
  selector: {matchLabels: {app: anywhere}}
  template:
    metadata: {labels: {app: anywhere}}
    spec:
      containers: [{name: main, image: nginx}]
      tolerations: [{operator: Exists}]
