# The CronJob controller of Kubernetes 1.34 loses track of a Job if anything goes wrong just after it has
# created it: https://github.com/kubernetes/kubernetes/issues/136918
format: 1
steps:
  - apply:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: backup}
      spec:
        schedule: "@yearly"
        suspend: true
        jobTemplate:
          spec:
            template:
              spec: {restartPolicy: Never, containers: [{name: backup, image: "backup:1"}]}
  # With its last run set back, it is due at once.
  - patch:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: backup}
      status: {lastScheduleTime: "2020-01-01T00:00:00Z"}
  - patch: {apiVersion: batch/v1, kind: CronJob, metadata: {name: backup}, spec: {suspend: false}}
  - assert: {apiVersion: batch/v1, kind: Job}
