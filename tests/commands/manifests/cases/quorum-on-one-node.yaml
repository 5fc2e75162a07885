# Nothing keeps the members apart.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: store
  annotations: {trawl/min-available: majority}
spec:
  replicas: 3
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers:
      - name: store
        image: registry.example/store:1
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: store
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: store}
