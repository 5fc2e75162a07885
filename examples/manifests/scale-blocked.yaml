# The quota stops the autoscaler at five of its ten.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: feed
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 1}
  selector:
    matchLabels: {app: feed}
  template:
    metadata:
      labels: {app: feed}
    spec:
      containers:
      - name: feed
        image: registry.example/feed:1
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: feed
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: feed}
  minReplicas: 2
  maxReplicas: 10
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: feed
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: feed}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
spec:
  hard:
    pods: 5
