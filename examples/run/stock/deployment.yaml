# For the Deployment controller, with the ReplicaSet controller beside it: a rollout.
format: 1
controllers: [replicaset]
kubelets: 1
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: "web:1"}]}
  - patch:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec: {template: {spec: {containers: [{name: web, image: "web:2"}]}}}
  - assert:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}
