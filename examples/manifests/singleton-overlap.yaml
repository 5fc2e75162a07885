# Recreate orders a rollout, but not an eviction.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  annotations: {trawl/singleton: "true"}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
      - name: ledger
        image: registry.example/ledger:1
