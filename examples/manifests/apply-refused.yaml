# The strategy was changed to Recreate, and the settings of the rolling update were left.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
spec:
  replicas: 1
  strategy:
    type: Recreate
    rollingUpdate: {maxSurge: 1}
  selector:
    matchLabels: {app: mailer}
  template:
    metadata:
      labels: {app: mailer}
    spec:
      containers:
      - name: mailer
        image: registry.example/mailer:1
