# Two replicas, both stopped by each rollout.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: portal
spec:
  replicas: 2
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: portal}
  template:
    metadata:
      labels: {app: portal}
    spec:
      containers:
      - name: portal
        image: registry.example/portal:1
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: portal
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: portal}
