apiVersion: apps/v1
kind: Deployment
metadata:
  name: ironic-service
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: {app: ironic}
  template:
    metadata:
      labels: {app: ironic}
    spec:
      containers:
        - name: ironic
          image: ironic
          ports:
            - {containerPort: 6385, hostPort: 6385}
