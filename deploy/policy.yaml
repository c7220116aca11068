# The policy itself. Write your settings here: the kustomization copies them to the other instances.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pod-placement
spec:
  module: registry://registry.example/change-me/pod-placement:v0.2.0
  settings:
    highAvailability: true
  mutating: true
  # An audit counts "allowed with a patch" as a pass, so audit.yaml does the auditing.
  backgroundAudit: false
  # This file must hold for any settings, limits included. `pod-placement manifests` writes Ignore where it can.
  failurePolicy: Fail
  timeoutSeconds: 10
  timeoutEvalSeconds: 10
  # List your exempt namespaces here too, so that an outage of the policy server cannot block them.
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  # Any other update, and the pods of a DaemonSet, do not depend on the policy server.
  matchConditions:
    - name: placement-may-change
      expression: >-
        request.operation == 'CREATE' || (request.kind.kind == 'Pod'
        ? ['affinity', 'nodeSelector', 'tolerations', 'topologySpreadConstraints'].exists(field,
        object.spec[?field] != oldObject.spec[?field])
        : object.?spec.?template != oldObject.?spec.?template
        || object.?spec.?jobTemplate.?spec.?template != oldObject.?spec.?jobTemplate.?spec.?template)
    - name: not-a-daemonset-pod
      expression: >-
        request.kind.kind != 'Pod' || request.operation != 'CREATE'
        || request.userInfo.username != 'system:serviceaccount:kube-system:daemon-set-controller'
  contextAwareResources:
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: Node}
    - {apiVersion: v1, kind: PersistentVolume}
    - {apiVersion: v1, kind: PersistentVolumeClaim}
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: v1, kind: ReplicationController}
    - {apiVersion: apps/v1, kind: ReplicaSet}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: karpenter.sh/v1, kind: NodePool}
    - {apiVersion: node.k8s.io/v1, kind: RuntimeClass}
  rules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods, replicationcontrollers]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments, statefulsets, replicasets, daemonsets]
      operations: [CREATE, UPDATE]
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs, cronjobs]
      operations: [CREATE, UPDATE]
