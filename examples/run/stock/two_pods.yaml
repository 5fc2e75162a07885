# For following a counterexample of examples/incidents/two_pods.trawl on the ReplicaSet controller.
format: 1
steps:
  - apply:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: "web:1"}]}
invariants:
  no-surplus: '[.pods[] | select(.metadata.deletionTimestamp == null)] | length <= 1'
