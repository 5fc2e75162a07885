# Helm runs the migration before it creates the migration's ServiceAccount.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: migrate
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      serviceAccountName: migrate
      restartPolicy: Never
      containers:
      - name: migrate
        image: registry.example/migrate:1
