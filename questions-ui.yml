# Rancher's form. Untouched, it means `highAvailability: true` and nothing else. Write spread, antiAffinity,
# allowNodeName, autoscaler and overrides in the YAML view. Rancher deletes empty lists, so write "[]" for one.
questions:
  - variable: highAvailability
    label: High availability
    description: Spread each workload's replicas over zones and nodes. It never leaves a pod Pending. Light is for Karpenter and very large clusters.
    group: Spread
    type: enum
    options: ["true", Light, "false"]
    default: "true"
  # With no default it stays unset, and so follows highAvailability.
  - variable: keepSpread
    label: Keep the spread when scaling down
    description: Untouched, it follows High availability. It acts only in a second policy for pods/binding, as deploy/keep-spread.yaml has it.
    group: Spread
    type: boolean
  - variable: zoneKey
    label: Zone label
    description: The node label that names a zone.
    group: Spread
    type: string
    default: topology.kubernetes.io/zone
  - variable: capacity
    label: Replicas that cannot be placed
    description: Warn or Deny needs the rights in deploy/rbac.yaml. If an autoscaler adds nodes, set autoscaler in the YAML view.
    group: Spread
    type: enum
    options: [Ignore, Warn, Deny]
    default: Ignore
  - variable: nodes.require
    label: Required node labels
    description: Pods may run only on nodes with these labels. * is any value.
    group: Nodes
    type: map[
    default: {}
  - variable: nodes.prefer
    label: Preferred node labels
    description: Pods go to nodes with these labels if they can.
    group: Nodes
    type: map[
    default: {}
  - variable: nodes.deny
    label: Denied node labels
    description: Pods stay off nodes with these labels. * is any value.
    group: Nodes
    type: map[
    default: {}
  - variable: nodes.allowKeys
    label: Node labels that authors may select by
    description: Label keys, with * and ? as wildcards. To allow none, write [] as the only item. No items means any.
    group: Nodes
    type: array[
    default: ["*"]
  - variable: tolerations.allow
    label: Taints that pods may tolerate
    description: Each as key=value:Effect, or * for any. To allow none, write [] as the only item. No items means any.
    group: Tolerations
    type: array[
    default: ["*"]
  - variable: tolerations.add
    label: Tolerations to add
    description: Each as key=value:Effect. Only the key is needed.
    group: Tolerations
    type: array[
    default: []
  - variable: tolerations.deny
    label: Taints that no pod may tolerate
    description: Each as key=value:Effect. Only the key is needed. Wildcard tolerations are refused too.
    group: Tolerations
    type: array[
    default: []
  - variable: onViolation
    label: On a violation
    description: Warn lets the request through, and still adds what is missing.
    group: Enforcement
    type: enum
    options: [Deny, Warn]
    default: Deny
  - variable: mutate
    label: Add what is missing
    description: Turn off to report it instead, as background audits need.
    group: Enforcement
    type: boolean
    default: true
  - variable: namespaceAnnotations
    label: Honour Namespace annotations
    description: Those of the PodNodeSelector and PodTolerationRestriction admission plugins.
    group: Enforcement
    type: boolean
    default: false
  - variable: exempt.kubeSystem
    label: Leave kube-system alone
    description: Turning this off can stop system pods from being replaced.
    group: Exemptions
    type: boolean
    default: true
  - variable: exempt.namespaces
    label: Exempt namespaces
    description: Names, with * and ? as wildcards.
    group: Exemptions
    type: array[
    default: []
