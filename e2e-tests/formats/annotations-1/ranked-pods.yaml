# Pods as 0.2.0 ranks them, in a zone and on a node that has none. Rank 0 is free in both.
apiVersion: v1
kind: Pod
metadata:
  name: in-a-zone
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, uid: "1", controller: true}]
  annotations: {pod-placement/rank: 1 in zone a, controller.kubernetes.io/pod-deletion-cost: "-1"}
spec: {nodeName: zoned, containers: []}
---
apiVersion: v1
kind: Pod
metadata:
  name: on-a-node
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, uid: "1", controller: true}]
  annotations: {pod-placement/rank: 1 in node plain, controller.kubernetes.io/pod-deletion-cost: "-1"}
spec: {nodeName: plain, containers: []}
