# A StatefulSet's pod keeps its name until it has stopped.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ledger
  annotations: {trawl/singleton: "true"}
spec:
  replicas: 1
  serviceName: ledger
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
      - name: ledger
        image: registry.example/ledger:1
