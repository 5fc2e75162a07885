# The claim is made elsewhere, and its access mode decides whether a rollout can finish.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: wiki
spec:
  selector:
    matchLabels: {app: wiki}
  template:
    metadata:
      labels: {app: wiki}
    spec:
      containers:
      - {name: wiki, image: registry.example/wiki:1}
      volumes:
      - name: pages
        persistentVolumeClaim: {claimName: pages}
