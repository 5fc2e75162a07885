# Three members that need a majority, and a budget that lets two go.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
  annotations: {trawl/min-available: majority}
spec:
  replicas: 3
  serviceName: store
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels: {app: store}
      containers:
      - name: store
        image: registry.example/store:1
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: store
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: store}
