# Settings, loosely typed and mistaken. docs/testing.md describes the format.
cases:
  - name: mutates under loosely typed settings
    settings: {onViolation: deny, zoneKey: null, spread: [{topologyKey: Hostname, whenUnsatisfiable: donotschedule}], nodes: {require: {gpu: true, generation: [3]}}, tolerations: {add: {key: lab, operator: exists, effect: noschedule}}}
    expect: changed
  - name: mutates where an override requires what the base would avoid
    settings: {nodes: {prefer: {capacity: spot}}, overrides: [{name: db, nodes: {require: {capacity: on-demand}}}]}
    expect: changed
  - {name: refuses nothing, settings: {}, expect: invalid}
  - {name: refuses exemptions alone, settings: {highAvailability: false, exempt: {namespaces: [a]}, tolerations: {deny: []}}, expect: invalid}
  - {name: refuses an unknown field, settings: {highAvailabilty: true}, expect: invalid}
  - {name: refuses an unknown field in an entry, settings: {spread: [{topologyKey: zone, maxSkw: 1}]}, expect: invalid}
  - {name: refuses a policy-wide field in an override, settings: {overrides: [{name: a, exempt: {}}]}, expect: invalid}
  - {name: refuses a list where a map belongs, settings: {tolerations: [a, b, c]}, expect: invalid}
  - {name: refuses a map where a list belongs, settings: {spread: {topologyKey: zone}}, expect: invalid}
  - {name: refuses a quoted boolean, settings: {highAvailability: true, mutate: "false"}, expect: invalid}
  - {name: refuses a number that YAML has respelt, settings: {nodes: {require: {version: 1.10}}}, expect: invalid}
  - {name: refuses a huge number, settings: {spread: [{topologyKey: zone, maxSkew: 99999999999}]}, expect: invalid}
  - {name: refuses an unknown choice, settings: {capacity: Refuse}, expect: invalid}
  - {name: refuses an entry with no key, settings: {antiAffinity: [{type: Required}]}, expect: invalid}
  - {name: refuses zero skew, settings: {spread: [{topologyKey: zone, maxSkew: 0}]}, expect: invalid}
  - {name: refuses soft minDomains, settings: {spread: [{topologyKey: zone, minDomains: 2}]}, expect: invalid}
  - {name: refuses one spread key twice, settings: {spread: [{topologyKey: zone}, {topologyKey: topology.kubernetes.io/zone}]}, expect: invalid}
  - {name: refuses a weight out of range, settings: {antiAffinity: [{topologyKey: zone, weight: 101}]}, expect: invalid}
  - {name: refuses an empty awayFrom, settings: {antiAffinity: [{topologyKey: zone, awayFrom: {namespaces: [data], matchLabels: {}}}]}, expect: invalid}
  - {name: refuses a glob as an awayFrom namespace, settings: {antiAffinity: [{topologyKey: zone, awayFrom: {sameLabels: a, namespaces: data-*}}]}, expect: invalid}
  - {name: refuses In with no values, settings: {antiAffinity: [{topologyKey: zone, awayFrom: {matchExpressions: [{key: a, operator: in}]}}]}, expect: invalid}
  - {name: refuses a peer label that is also ignored, settings: {highAvailability: true, peers: {labels: app, ignoreLabels: app}}, expect: invalid}
  - {name: refuses a bad label key, settings: {nodes: {require: {"my pool": a}}}, expect: invalid}
  - {name: refuses a bad label value, settings: {nodes: {require: {pool: "a, b"}}}, expect: invalid}
  - {name: refuses an empty list in the base, settings: {nodes: {require: {pool: []}}}, expect: invalid}
  - {name: refuses a signed bound, settings: {nodes: {require: {generation: ">-1"}}}, expect: invalid}
  - {name: refuses a bound in deny, settings: {nodes: {deny: {generation: "<4"}}}, expect: invalid}
  - {name: refuses a wildcard among values, settings: {nodes: {require: {pool: [a, "*"]}}}, expect: invalid}
  - {name: refuses a label both required and denied, settings: {nodes: {require: {pool: a}, deny: {pool: "*"}}}, expect: invalid}
  - {name: refuses a label both preferred and denied, settings: {nodes: {prefer: {pool: a}, deny: {pool: a}}}, expect: invalid}
  - {name: refuses an unknown effect, settings: {tolerations: {add: [a, "sku=gpu:Sometimes"]}}, expect: invalid}
  - {name: refuses an unknown operator, settings: {tolerations: {allow: ["a, b", {key: c, operator: Gt, value: 1}]}}, expect: invalid}
  - {name: refuses an empty toleration, settings: {tolerations: {allow: ""}}, expect: invalid}
  - {name: refuses a wildcard value, settings: {tolerations: {deny: sku=*}}, expect: invalid}
  - {name: refuses seconds without NoExecute, settings: {tolerations: {add: [{key: a, tolerationSeconds: 5}]}}, expect: invalid}
  - {name: refuses an ambiguous deny entry, settings: {tolerations: {deny: [a, {key: sku}]}}, expect: invalid}
  - {name: refuses an override as merged, settings: {nodes: {require: {pool: a}}, overrides: [{name: odd, nodes: {deny: {pool: a}}}]}, expect: invalid}
  - {name: refuses CronJob as an owner, settings: {overrides: [{name: a, match: {ownerKinds: CronJob}, highAvailability: true}]}, expect: invalid}
  - {name: refuses a matcher that matches nothing, settings: {overrides: [{name: a, match: {namespaces: []}, highAvailability: true}]}, expect: invalid}
  - {name: refuses a selector without matchLabels, settings: {overrides: [{name: a, match: {podSelector: {app: web}}, highAvailability: true}]}, expect: invalid}
  - {name: refuses namespaces joined by a comma, settings: {highAvailability: true, exempt: {namespaces: "a, b"}}, expect: invalid}
  - {name: refuses a character class in a glob, settings: {nodes: {allowKeys: ["pool-[ab]"]}}, expect: invalid}
  - {name: refuses one name twice, settings: {overrides: [{name: a, highAvailability: true}, {name: a}]}, expect: invalid}
