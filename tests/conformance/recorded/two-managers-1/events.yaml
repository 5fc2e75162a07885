apiVersion: v1
items:
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:33:59.106380Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-7dd6858c79-bjdwj
    namespace: two-managers-1
    resourceVersion: "149"
    uid: 0e931991-3a3b-47fe-b882-a443f1f1800f
  kind: Event
  lastTimestamp: null
  message: Successfully assigned two-managers-1/web-7dd6858c79-bjdwj to two-managers-1-node-1
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79-bjdwj.18f478adcde09fdd
    namespace: two-managers-1
    resourceVersion: "161"
    uid: db186d45-4bfb-47b9-95b9-789a0c646eb7
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T10:33:59.223565Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-7dd6858c79-bjdwj
    namespace: two-managers-1
    resourceVersion: "149"
    uid: 0e931991-3a3b-47fe-b882-a443f1f1800f
  kind: Event
  lastTimestamp: null
  message: 'running Bind plugin "DefaultBinder": Operation cannot be fulfilled on
    pods/binding "web-7dd6858c79-bjdwj": pod web-7dd6858c79-bjdwj is already assigned
    to node "two-managers-1-node-1"'
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79-bjdwj.18f478add4dca7f9
    namespace: two-managers-1
    resourceVersion: "171"
    uid: dafb29d8-2eba-4d6b-a51d-09e14e7cc24f
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:33:59Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-7dd6858c79-bjdwj
    namespace: two-managers-1
    uid: 0e931991-3a3b-47fe-b882-a443f1f1800f
  kind: Event
  lastTimestamp: "2026-12-25T10:33:59Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79-bjdwj.18f478adf9e88a0d
    namespace: two-managers-1
    resourceVersion: "198"
    uid: 8bcfd721-94c8-4250-be0f-76cefeb8d057
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: two-managers-1-node-1
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:33:58.979372Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-7dd6858c79-dw6xl
    namespace: two-managers-1
    resourceVersion: "147"
    uid: 44d3c51a-18a6-4e2f-9aad-2f1ed9094d5f
  kind: Event
  lastTimestamp: null
  message: Successfully assigned two-managers-1/web-7dd6858c79-dw6xl to two-managers-1-node-2
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79-dw6xl.18f478adc64e89d6
    namespace: two-managers-1
    resourceVersion: "160"
    uid: 47f0ace4-6bcb-4fb0-8a8e-74dc935f5fc5
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T10:33:59.213633Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-7dd6858c79-dw6xl
    namespace: two-managers-1
    resourceVersion: "147"
    uid: 44d3c51a-18a6-4e2f-9aad-2f1ed9094d5f
  kind: Event
  lastTimestamp: null
  message: 'running Bind plugin "DefaultBinder": Operation cannot be fulfilled on
    pods/binding "web-7dd6858c79-dw6xl": pod web-7dd6858c79-dw6xl is already assigned
    to node "two-managers-1-node-2"'
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79-dw6xl.18f478add4450f36
    namespace: two-managers-1
    resourceVersion: "170"
    uid: 674e93bb-cbe0-4fcc-8fc3-71be9221c939
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:33:58Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-7dd6858c79
    namespace: two-managers-1
    resourceVersion: "139"
    uid: df710b3b-c791-4824-9239-f819ecad226e
  kind: Event
  lastTimestamp: "2026-12-25T10:33:58Z"
  message: 'Created pod: web-7dd6858c79-bjdwj'
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79.18f478adc526f73c
    namespace: two-managers-1
    resourceVersion: "158"
    uid: cc03c276-99eb-4370-9656-a2ab734314aa
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:33:58Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-7dd6858c79
    namespace: two-managers-1
    resourceVersion: "139"
    uid: df710b3b-c791-4824-9239-f819ecad226e
  kind: Event
  lastTimestamp: "2026-12-25T10:33:58Z"
  message: 'Created pod: web-7dd6858c79-dw6xl'
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79.18f478adc721c0b9
    namespace: two-managers-1
    resourceVersion: "157"
    uid: 5f227c18-1c41-4e61-be4b-b666b1374613
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:33:59Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-7dd6858c79
    namespace: two-managers-1
    resourceVersion: "139"
    uid: df710b3b-c791-4824-9239-f819ecad226e
  kind: Event
  lastTimestamp: "2026-12-25T10:33:59Z"
  message: 'Deleted pod: web-7dd6858c79-dw6xl'
  metadata:
    creationTimestamp: "2026-12-25T10:33:59Z"
    name: web-7dd6858c79.18f478addc1a3166
    namespace: two-managers-1
    resourceVersion: "177"
    uid: 0e6a0195-2957-46e1-b9a0-15eb7cb99a3d
  reason: SuccessfulDelete
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:33:58Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: two-managers-1
    resourceVersion: "137"
    uid: 900a3c38-d959-4145-a6d0-88576734264a
  kind: Event
  lastTimestamp: "2026-12-25T10:33:58Z"
  message: Scaled up replica set web-7dd6858c79 from 0 to 1
  metadata:
    creationTimestamp: "2026-12-25T10:33:58Z"
    name: web.18f478adb38e747d
    namespace: two-managers-1
    resourceVersion: "142"
    uid: fb6a23b7-b4a1-435c-b0f1-8301ccb861e8
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
kind: List
metadata:
  resourceVersion: ""
