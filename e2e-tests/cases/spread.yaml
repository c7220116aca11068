# Peers, topology spread and anti-affinity. docs/testing.md describes the format.
names:
  - &zone topology.kubernetes.io/zone
  - &host kubernetes.io/hostname
  - &own {matchLabels: {app: web}}
  - &ha {highAvailability: true}
  - &zoneOnly {highAvailability: true, antiAffinity: []}
  - &hardZone {spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}
  - &onePerNode {antiAffinity: [{topologyKey: hostname, type: Required}]}
  - &awayFromDb {antiAffinity: [{topologyKey: hostname, type: Required, awayFrom: {matchLabels: {app: db}}}]}
  - &hard {topologyKey: *zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: *own}
  - &soft {<<: *hard, whenUnsatisfiable: ScheduleAnyway}
defaults: {namespace: shop}
cases:
  - name: mutates a replica for high availability
    settings: *ha
    object: {name: web-abc-x7k2p, owner: ReplicaSet, labels: {app: web, pod-template-hash: abc}}
    expect: changed
  - {name: accepts a pod that runs to completion, settings: *ha, object: {spec: {restartPolicy: OnFailure}}, expect: unchanged}
  - name: mutates a pod that runs to completion if spread is written out
    settings: {spread: [{topologyKey: hostname}]}
    object: {spec: {restartPolicy: Never}}
    expect: changed
  - name: mutates with a custom zone key and several soft entries
    settings: {zoneKey: example.com/room, spread: [{topologyKey: zone, maxSkew: 2}, {topologyKey: rack}, {topologyKey: hostname}]}
    expect: changed
  - name: mutates with no companion terms beside a peer entry
    settings: {<<: *ha, antiAffinity: [{topologyKey: hostname, weight: 5}]}
    expect: changed
  - {name: mutates with companion terms beside an awayFrom entry, settings: {<<: [*ha, *awayFromDb]}, expect: changed}
  - name: mutates with hard spread that honours taints
    settings: {spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 3, nodeAffinityPolicy: Ignore}]}
    expect: changed

  - name: mutates with a selector free of per-pod and version labels
    settings: *zoneOnly
    object:
      name: db-1
      owner: StatefulSet
      labels: {app: db, statefulset.kubernetes.io/pod-name: db-1, apps.kubernetes.io/pod-index: "1", controller-revision-hash: r2, helm.sh/chart: db-2.0, example.com/member: db-1}
    expect: changed
  - {name: mutates a bare pod that is named after its app, settings: *zoneOnly, expect: changed}
  - name: mutates with just peers.labels and the hash
    settings: {<<: *zoneOnly, peers: {labels: [app, version]}}
    object: {labels: {app: web, version: "2", commit: f00, rollouts-pod-template-hash: abc}}
    expect: changed
  - name: mutates across revisions if the hash is ignored
    settings: {<<: *zoneOnly, peers: {ignoreLabels: pod-template-hash}}
    object: {labels: {app: web, pod-template-hash: abc}}
    expect: changed
  - {name: warns once if no label is left, settings: {<<: [*ha, *onePerNode]}, object: {owner: Queue, labels: {version: "2"}}, expect: warned}

  - {name: mutates with just the companions beside the author's looser zone spread, settings: *ha, object: {spec: {topologySpreadConstraints: [{<<: *hard, maxSkew: 4}]}}, expect: changed}
  - {name: mutates beside a dead soft constraint and does not repeat its pair, settings: *ha, object: {spec: {topologySpreadConstraints: [{<<: *soft, labelSelector: {}}]}}, expect: changed}
  - {name: mutates beside a dead hard constraint, settings: *zoneOnly, object: {spec: {topologySpreadConstraints: [{<<: *hard, labelSelector: null}]}}, expect: changed}
  - {name: mutates with hard spread beside the author's soft, settings: *hardZone, object: {spec: {topologySpreadConstraints: [*soft]}}, expect: changed}
  - {name: accepts hard spread made of matchLabelKeys, settings: *hardZone, object: {spec: {topologySpreadConstraints: [{<<: *hard, labelSelector: {}, matchLabelKeys: [app]}]}}, expect: unchanged}
  - {name: rejects a looser hard skew, settings: *hardZone, object: {spec: {topologySpreadConstraints: [{<<: *hard, maxSkew: 5}]}}, expect: refused}
  - {name: rejects a dead hard constraint on the key, settings: *hardZone, object: {labels: {app: api}, spec: {topologySpreadConstraints: [*hard]}}, expect: refused}

  - name: mutates beside a term about other pods
    settings: *onePerNode
    object: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: *host, labelSelector: {matchLabels: {app: db}}}]}}}}
    expect: changed
  - name: mutates beside a term that looks in another namespace
    settings: *onePerNode
    object: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: *host, labelSelector: *own, namespaceSelector: {matchLabels: {team: x}}}]}}}}
    expect: changed
  - name: mutates beside a term that mismatchLabelKeys turns away from its peers
    settings: *onePerNode
    object: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: *host, labelSelector: {}, mismatchLabelKeys: [app]}]}}}}
    expect: changed
  - name: accepts a term that names its own namespace by label
    settings: *onePerNode
    object: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: *host, labelSelector: *own, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}}]}}}}
    expect: unchanged
  - name: mutates with a required term beside a preferred one
    settings: *onePerNode
    object: {spec: &preferApart {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: *host, labelSelector: *own}}]}}}}
    expect: changed
  - name: mutates to keep away from the same rack's data pods
    settings: {antiAffinity: [{topologyKey: hostname, awayFrom: {matchLabels: {app: store}, sameLabels: [rack, row], namespaces: data}}]}
    object: {labels: {app: gateway, rack: r1}}
    expect: changed
  - name: accepts an awayFrom term spelt another way
    settings: *awayFromDb
    object: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: *host, namespaces: [shop], labelSelector: {matchExpressions: [{key: app, operator: In, values: [db]}]}}]}}}}
    expect: unchanged
  - {name: warns of an awayFrom that comes to nothing, settings: {antiAffinity: [{topologyKey: hostname, awayFrom: {sameLabels: rack}}]}, expect: warned}

  - {name: rejects an unspread workload when validating, settings: {<<: *ha, mutate: false}, object: {kind: Deployment}, expect: refused}
  - {name: accepts one unspread replica when validating, settings: {<<: *ha, mutate: false}, object: {kind: Deployment, replicas: 1}, expect: unchanged}
  - {name: accepts an unspread Pod when validating, settings: {<<: [*hardZone, *onePerNode], mutate: false}, expect: unchanged}
  - name: accepts anti-affinity for a spread entry when validating
    settings: {spread: [{topologyKey: hostname}], mutate: false}
    object: {kind: Deployment, spec: *preferApart}
    expect: unchanged
  - {name: rejects a soft rule for a hard entry when validating, settings: {<<: *onePerNode, mutate: false}, object: {kind: StatefulSet, spec: *preferApart}, expect: refused}
  - {name: rejects a Pod without its awayFrom term when validating, settings: {<<: *awayFromDb, mutate: false}, expect: refused}

  - name: warns a workload of rules that do nothing
    settings: *ha
    object:
      kind: Deployment
      spec:
        nodeSelector: {failure-domain.beta.kubernetes.io/region: east}
        topologySpreadConstraints:
          - {<<: *soft, labelSelector: null}
          - {<<: *hard, labelSelector: {matchLabels: {app: wbe}}}
          - {<<: *soft, topologyKey: *host, matchLabelKeys: [app]}
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: failure-domain.beta.kubernetes.io/zone, labelSelector: *own}]
            preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: *host}}]
    expect: warned
  - name: accepts a selector on a label that the controller adds
    settings: *hardZone
    object: {kind: Job, labels: {}, spec: {topologySpreadConstraints: [{<<: *hard, labelSelector: {matchLabels: {job-name: web}}}]}}
    expect: unchanged
