# Which requests are mutated, judged or passed. tests/cases/case.rs describes the format.
names:
  - &strict {highAvailability: true, tolerations: {deny: sku}}
  - &bad {tolerations: [{key: sku, value: gpu}]}
  - &addSpot {tolerations: {add: spot}}
  - &general {nodes: {require: {pool: general}}}
  - &bumped {containers: [{name: main, image: "web:2"}]}
  - &mirror {metadata: {annotations: {kubernetes.io/config.mirror: x}}, spec: {<<: *bad, nodeName: n0}}
cases:
  - name: mutates around unknown fields at every depth
    settings: {<<: [*general, *addSpot], spread: [{topologyKey: hostname}]}
    object:
      patch: {future: 1.5, metadata: {annotations: {note: "naïve \"日本\" \\ \n"}}}
      spec:
        template: 7
        future: {big: 9007199254740993}
        tolerations: [{key: a, operator: Gt, value: "5", future: x}]
        affinity: {future: x, nodeAffinity: {future: x, requiredDuringSchedulingIgnoredDuringExecution: {future: x, nodeSelectorTerms: [{future: x, matchExpressions: [{key: a, operator: Exists, future: x}]}]}}}
  - {name: accepts a Deployment and leaves it alone, settings: *strict, object: {kind: Deployment}}
  - {name: rejects a CronJob before its pods, settings: *strict, object: {kind: CronJob, spec: *bad}}
  - {name: rejects a ReplicationController, settings: *strict, object: {kind: ReplicationController, spec: *bad}}
  - {name: rejects a custom workload, settings: *strict, object: {kind: Rollout, spec: *bad}}
  - {name: accepts a ReplicaSet that a controller owns, settings: *strict, object: {kind: ReplicaSet, owner: Deployment, spec: *bad}}
  - {name: accepts a Job that a controller owns, settings: *strict, object: {kind: Job, owner: CronJob, spec: *bad}}
  - {name: rejects a StatefulSet that an operator owns, settings: *strict, object: {kind: StatefulSet, owner: Database, spec: *bad}}
  - {name: accepts a template that is not a pod's, settings: *strict, object: {kind: VirtualMachine, spec: {<<: *bad, containers: null}}}
  - {name: accepts a kind with no template, settings: *strict, object: {kind: Widget, patch: {spec: 7}}}
  - {name: accepts a deletion, settings: *strict, old: {spec: *bad}, request: {operation: DELETE, object: null}}
  - {name: accepts a status update, settings: *strict, object: {spec: *bad}, old: {spec: {}}, request: {subResource: status}}

  - {name: accepts a Pod update that leaves placement alone, settings: {<<: *strict, namespaceAnnotations: true}, object: {spec: *bad}, old: {metadata: {finalizers: [example.com/hold]}}}
  - {name: accepts scaling despite an old violation, settings: {<<: *strict, namespaceAnnotations: true}, object: {kind: Deployment, spec: *bad}, old: {replicas: 1}}
  - {name: rejects a changed template before its pods are lost, settings: *strict, object: {kind: Deployment, spec: {<<: [*bad, *bumped]}}, old: {spec: *bad}}

  - {name: mutates a DaemonSet's template with no spread, settings: {<<: [*general, *addSpot], highAvailability: true}, object: {kind: DaemonSet}}
  - {name: accepts a DaemonSet update with the same template, settings: *addSpot, object: {kind: DaemonSet}, old: {metadata: {annotations: {a: b}}}}
  - name: mutates a resubmitted DaemonSet back to what is stored
    settings: *general
    object: {kind: DaemonSet}
    old: {terms: [{matchExpressions: [{key: pool, operator: In, values: [general]}]}]}
  - {name: rejects an image bump rather than narrow a DaemonSet, settings: *general, object: {kind: DaemonSet, spec: *bumped}, old: {spec: {}}}
  - name: accepts a DaemonSet that its author narrows
    settings: *general
    object: {kind: DaemonSet, spec: {nodeSelector: {pool: general}}}
    old: {spec: {}}
  - name: accepts the DaemonSet controller's pod
    settings: *strict
    user: {username: "system:serviceaccount:kube-system:daemon-set-controller"}
    object: {owner: DaemonSet, spec: *bad}
  - {name: rejects the controller manager's other pods, settings: *strict, user: {username: "system:kube-controller-manager"}, object: {owner: ReplicaSet, spec: *bad}}
  - {name: accepts a DaemonSet's pod in an audit, settings: *strict, user: {}, object: {owner: DaemonSet, spec: *bad}}
  - {name: accepts a kubelet's mirror pod, settings: *strict, user: {username: "system:node:n0", groups: ["system:nodes"]}, object: *mirror}
  - {name: rejects a forged mirror pod, settings: *strict, object: *mirror}

  - {name: accepts anything in kube-system, settings: *strict, namespace: kube-system, object: {spec: *bad}}
  - {name: rejects in kube-system on request, settings: {<<: *strict, exempt: {kubeSystem: false}}, namespace: kube-system, object: {spec: *bad}}
  - {name: accepts anything in an exempt namespace, settings: {<<: *strict, exempt: {namespaces: "sh?p"}}, object: {kind: Deployment, spec: *bad}}
  - {name: accepts an exempt group's DaemonSet, settings: {<<: *strict, exempt: {groups: ops}}, user: {username: dev, groups: [ops]}, object: {kind: DaemonSet, spec: *bad}}
  - {name: accepts an exempt user's Pod, settings: &exemptDev {<<: *strict, exempt: {users: de*}}, object: {spec: *bad}}
  - {name: rejects an exempt user's Deployment, settings: *exemptDev, object: {kind: Deployment, spec: *bad}}

  - {name: rejects tolerations of the wrong type, settings: *addSpot, object: {spec: {tolerations: 7}}}
  - {name: rejects a wrong type deep in a template, settings: *addSpot, object: {kind: CronJob, terms: [{matchExpressions: [{key: a, operator: In, values: [3]}]}]}}
  - {name: rejects an update with no old object, settings: *addSpot, request: {operation: UPDATE}}
  - {name: accepts a custom kind whose template cannot be read, settings: *strict, object: {kind: Widget, spec: {tolerations: 7}}}
  - {name: rejects a workload with no template, settings: *addSpot, object: {kind: Deployment, patch: {spec: {template: null}}}}
