# The quota gets room for a surge in the wave after the rollout.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: registry.example/web:2
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  annotations: {argocd.argoproj.io/sync-wave: "1"}
spec:
  hard:
    pods: 3
