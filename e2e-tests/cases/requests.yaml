# Which requests are mutated, judged or passed. docs/testing.md describes the format.
names:
  - &strict {highAvailability: true, tolerations: {deny: sku}}
  - &bad {tolerations: [{key: sku, value: gpu}]}
  - &addSpot {tolerations: {add: spot}}
  - &general {nodes: {require: {pool: general}}}
  - &bumped {containers: [{name: main, image: "web:2"}]}
  - &mirror {annotations: {kubernetes.io/config.mirror: x}, spec: {<<: *bad, nodeName: n0}}
defaults: {namespace: shop}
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
    expect: changed
  - {name: accepts a Deployment and leaves it alone, settings: *strict, object: {kind: Deployment}, expect: unchanged}
  - {name: rejects a CronJob before its pods, settings: *strict, object: {kind: CronJob, spec: *bad}, expect: refused}
  - {name: rejects a ReplicationController, settings: *strict, object: {kind: ReplicationController, spec: *bad}, expect: refused}
  - {name: rejects a custom workload, settings: *strict, object: {kind: Rollout, spec: *bad}, expect: refused}
  - {name: accepts a ReplicaSet that a controller owns, settings: *strict, object: {kind: ReplicaSet, owner: Deployment, spec: *bad}, expect: unchanged}
  - {name: accepts a Job that a controller owns, settings: *strict, object: {kind: Job, owner: CronJob, spec: *bad}, expect: unchanged}
  - {name: rejects a StatefulSet that an operator owns, settings: *strict, object: {kind: StatefulSet, owner: Database, spec: *bad}, expect: refused}
  - {name: accepts a template that is not a pod's, settings: *strict, object: {kind: VirtualMachine, spec: {<<: *bad, containers: null}}, expect: unchanged}
  - {name: accepts a kind with no template, settings: *strict, object: {kind: Widget, patch: {spec: 7}}, expect: unchanged}
  - {name: accepts a deletion, settings: *strict, old: {spec: *bad}, request: {operation: DELETE, object: null}, expect: unchanged}
  - {name: accepts a status update, settings: *strict, object: {spec: *bad}, old: {spec: {}}, request: {subResource: status}, expect: unchanged}

  - {name: accepts a Pod update that leaves placement alone, settings: {<<: *strict, namespaceAnnotations: true}, object: {spec: *bad}, old: {patch: {metadata: {finalizers: [example.com/hold]}}}, expect: unchanged}
  - {name: accepts scaling despite an old violation, settings: {<<: *strict, namespaceAnnotations: true}, object: {kind: Deployment, spec: *bad}, old: {replicas: 1}, expect: unchanged}
  - {name: rejects a changed template before its pods are lost, settings: *strict, object: {kind: Deployment, spec: {<<: [*bad, *bumped]}}, old: {spec: *bad}, expect: refused}

  - {name: mutates a DaemonSet's template with no spread, settings: {<<: [*general, *addSpot], highAvailability: true}, object: {kind: DaemonSet}, expect: changed}
  - {name: accepts a DaemonSet update with the same template, settings: *addSpot, object: {kind: DaemonSet}, old: {patch: {metadata: {annotations: {a: b}}}}, expect: unchanged}
  - name: mutates a resubmitted DaemonSet back to what is stored
    settings: *general
    object: {kind: DaemonSet}
    old: {terms: [{matchExpressions: [{key: pool, operator: In, values: [general]}]}]}
    expect: changed
  - {name: rejects an image bump rather than narrow a DaemonSet, settings: *general, object: {kind: DaemonSet, spec: *bumped}, old: {spec: {}}, expect: refused}
  - name: accepts a DaemonSet that its author narrows
    settings: *general
    object: {kind: DaemonSet, spec: {nodeSelector: {pool: general}}}
    old: {spec: {}}
    expect: unchanged
  - name: accepts the DaemonSet controller's pod
    settings: *strict
    user: {username: "system:serviceaccount:kube-system:daemon-set-controller"}
    object: {owner: DaemonSet, spec: *bad}
    expect: unchanged
  - {name: rejects the controller manager's other pods, settings: *strict, user: {username: "system:kube-controller-manager"}, object: {owner: ReplicaSet, spec: *bad}, expect: refused}
  - {name: accepts a DaemonSet's pod in an audit, settings: *strict, user: {}, object: {owner: DaemonSet, spec: *bad}, expect: unchanged}
  - {name: accepts a kubelet's mirror pod, settings: *strict, user: {username: "system:node:n0", groups: ["system:nodes"]}, object: *mirror, expect: unchanged}
  - {name: rejects a forged mirror pod, settings: *strict, object: *mirror, expect: refused}

  - {name: accepts anything in kube-system, settings: *strict, namespace: kube-system, object: {spec: *bad}, expect: unchanged}
  - {name: rejects in kube-system on request, settings: {<<: *strict, exempt: {kubeSystem: false}}, namespace: kube-system, object: {spec: *bad}, expect: refused}
  - {name: accepts anything in an exempt namespace, settings: {<<: *strict, exempt: {namespaces: "sh?p"}}, object: {kind: Deployment, spec: *bad}, expect: unchanged}
  - {name: accepts an exempt group's DaemonSet, settings: {<<: *strict, exempt: {groups: ops}}, user: {username: dev, groups: [ops]}, object: {kind: DaemonSet, spec: *bad}, expect: unchanged}
  - {name: accepts an exempt user's Pod, settings: &exemptDev {<<: *strict, exempt: {users: de*}}, object: {spec: *bad}, expect: unchanged}
  - {name: rejects an exempt user's Deployment, settings: *exemptDev, object: {kind: Deployment, spec: *bad}, expect: refused}

  - {name: rejects tolerations of the wrong type, settings: *addSpot, object: {spec: {tolerations: 7}}, expect: refused}
  - {name: rejects a wrong type deep in a template, settings: *addSpot, object: {kind: CronJob, terms: [{matchExpressions: [{key: a, operator: In, values: [3]}]}]}, expect: refused}
  - {name: rejects an update with no old object, settings: *addSpot, request: {operation: UPDATE}, expect: refused}
  - {name: accepts a custom kind whose template cannot be read, settings: *strict, object: {kind: Widget, spec: {tolerations: 7}}, expect: unchanged}
  - {name: rejects a workload with no template, settings: *addSpot, object: {kind: Deployment, patch: {spec: {template: null}}}, expect: refused}
