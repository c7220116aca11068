# Cases for ../demo.yaml. Run them with: pod-placement test examples/tests/demo.yaml
defaults:
  settings: ../demo.yaml
  cluster: [../manifests/nodes.yaml]
cases:
  - name: training runs on the GPU node
    object: {file: ../manifests/shop.yaml, name: train}
    replica: 0
    expect: {outcome: changed, overrides: gpu-jobs, runsOn: gpu-a}
  - name: the shop stays off it
    object: {file: ../manifests/shop.yaml, name: web}
    replica: 0
    expect: {outcome: changed, runsOn: [general-a, general-b]}
  - name: nobody else may tolerate its taint
    object: {kind: Deployment, spec: {tolerations: [{key: sku, operator: Exists}]}}
    expect: {outcome: refused, says: tolerations.deny}
