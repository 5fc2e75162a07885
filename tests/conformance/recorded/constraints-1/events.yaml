apiVersion: v1
items:
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:36.530259Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-8549866ff8-d5k58
    namespace: constraints-1
    resourceVersion: "274"
    uid: 09cb8e5a-525d-478e-9bb2-140dd197b1b0
  kind: Event
  lastTimestamp: null
  message: Successfully assigned constraints-1/web-8549866ff8-d5k58 to constraints-1-node-1
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web-8549866ff8-d5k58.18f47870ab1ec459
    namespace: constraints-1
    resourceVersion: "302"
    uid: 1f2000cf-7600-4811-b8e5-aab90f2fa04a
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:36Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-8549866ff8-d5k58
    namespace: constraints-1
    uid: 09cb8e5a-525d-478e-9bb2-140dd197b1b0
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web-8549866ff8-d5k58.18f47870c396f2d5
    namespace: constraints-1
    resourceVersion: "333"
    uid: 89259252-bc03-465f-99bb-d3133116d32f
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: constraints-1-node-1
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:36.907167Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-8549866ff8-fnql2
    namespace: constraints-1
    resourceVersion: "293"
    uid: e022c59f-885c-42bd-ab10-e25b1cea8995
  kind: Event
  lastTimestamp: null
  message: Successfully assigned constraints-1/web-8549866ff8-fnql2 to constraints-1-node-2
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web-8549866ff8-fnql2.18f47870c195f6ad
    namespace: constraints-1
    resourceVersion: "328"
    uid: b7179939-54d8-46ab-b64c-be94c41fc881
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:37Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-8549866ff8-fnql2
    namespace: constraints-1
    uid: e022c59f-885c-42bd-ab10-e25b1cea8995
  kind: Event
  lastTimestamp: "2026-12-25T10:29:37Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:38Z"
    name: web-8549866ff8-fnql2.18f4787100a3fa05
    namespace: constraints-1
    resourceVersion: "396"
    uid: 7535e372-2a15-4b89-b4f7-c76cfee7dea0
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: constraints-1-node-2
  type: Normal
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T10:29:36.782950Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-8549866ff8-rkb77
    namespace: constraints-1
    resourceVersion: "305"
    uid: 90b10d69-a2d9-4c0e-9414-414d677b06c2
  kind: Event
  lastTimestamp: null
  message: '0/30 nodes are available: 1 node(s) had untolerated taint(s), 2 node(s)
    didn''t match pod anti-affinity rules, 27 node(s) didn''t match Pod''s node affinity/selector.
    no new claims to deallocate, preemption: 0/30 nodes are available: 2 No preemption
    victims found for incoming pod, 28 Preemption is not helpful for scheduling.'
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web-8549866ff8-rkb77.18f47870ba2e9376
    namespace: constraints-1
    resourceVersion: "324"
    uid: 0ec24672-058f-45cc-8296-b2d1c3d04c99
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:36Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-8549866ff8
    namespace: constraints-1
    resourceVersion: "244"
    uid: 3945755d-110b-431a-8769-c1cb38246170
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: 'Created pod: web-8549866ff8-d5k58'
  metadata:
    creationTimestamp: "2026-12-25T10:29:37Z"
    name: web-8549866ff8.18f47870a75f4b11
    namespace: constraints-1
    resourceVersion: "350"
    uid: e61ee467-6069-4097-b402-de1e22a13e17
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:36Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-8549866ff8
    namespace: constraints-1
    resourceVersion: "244"
    uid: 3945755d-110b-431a-8769-c1cb38246170
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: 'Created pod: web-8549866ff8-fnql2'
  metadata:
    creationTimestamp: "2026-12-25T10:29:38Z"
    name: web-8549866ff8.18f47870b3f98ddc
    namespace: constraints-1
    resourceVersion: "429"
    uid: 072763db-f8bf-4605-949b-979f7b073ea3
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:36Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-8549866ff8
    namespace: constraints-1
    resourceVersion: "244"
    uid: 3945755d-110b-431a-8769-c1cb38246170
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: 'Created pod: web-8549866ff8-rkb77'
  metadata:
    creationTimestamp: "2026-12-25T10:29:39Z"
    name: web-8549866ff8.18f47870bdc8d817
    namespace: constraints-1
    resourceVersion: "478"
    uid: 8f83104b-369f-4ab5-be51-96d5bd890faa
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:36Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: constraints-1
    resourceVersion: "235"
    uid: b93da5ff-0617-4a44-a80c-394b9077ac84
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: Scaled up replica set web-8549866ff8 from 0 to 3
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web.18f478708f807d28
    namespace: constraints-1
    resourceVersion: "271"
    uid: a4086841-82a0-4fbf-b97e-7d8f3f3a05d9
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
kind: List
metadata:
  resourceVersion: ""
