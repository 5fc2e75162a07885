# For the StatefulSet controller, with a stand-in for the kubelet.
format: 1
kubelets: 1
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: "web:1"}]}
  - assert: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, status: {readyReplicas: 2}}
  - patch: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 1}}
  - error: {apiVersion: v1, kind: Pod, metadata: {name: web-1}}
