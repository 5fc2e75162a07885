apiVersion: v1
items:
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:36.644747Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-69578b4f4c-hdhhz
    namespace: creation-1
    resourceVersion: "290"
    uid: 830cec0f-93f7-4fa3-a1f2-a8e91e2f2df7
  kind: Event
  lastTimestamp: null
  message: Successfully assigned creation-1/web-69578b4f4c-hdhhz to creation-1-node-2
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web-69578b4f4c-hdhhz.18f47870b1f1f302
    namespace: creation-1
    resourceVersion: "318"
    uid: 89b10129-6c91-4032-bd33-6c0c53ba8ea6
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
    name: web-69578b4f4c-hdhhz
    namespace: creation-1
    uid: 830cec0f-93f7-4fa3-a1f2-a8e91e2f2df7
  kind: Event
  lastTimestamp: "2026-12-25T10:29:37Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:37Z"
    name: web-69578b4f4c-hdhhz.18f47870cfd3ddfd
    namespace: creation-1
    resourceVersion: "349"
    uid: 02f26675-ef01-4a5e-b46e-515a25e36361
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: creation-1-node-2
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:37.321719Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-69578b4f4c-j6q9h
    namespace: creation-1
    resourceVersion: "311"
    uid: 5e93458b-c9f7-4ec2-a213-03ff1a926aa3
  kind: Event
  lastTimestamp: null
  message: Successfully assigned creation-1/web-69578b4f4c-j6q9h to creation-1-node-1
  metadata:
    creationTimestamp: "2026-12-25T10:29:37Z"
    name: web-69578b4f4c-j6q9h.18f47870da4b8620
    namespace: creation-1
    resourceVersion: "353"
    uid: b8b81630-33d2-4fec-850c-f78d53663e97
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:38Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-69578b4f4c-j6q9h
    namespace: creation-1
    uid: 5e93458b-c9f7-4ec2-a213-03ff1a926aa3
  kind: Event
  lastTimestamp: "2026-12-25T10:29:38Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:38Z"
    name: web-69578b4f4c-j6q9h.18f478711edb7fa8
    namespace: creation-1
    resourceVersion: "422"
    uid: 7c9eb97e-7b9f-41a7-808d-981791bf6fe4
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: creation-1-node-1
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:36Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-69578b4f4c
    namespace: creation-1
    resourceVersion: "268"
    uid: ba42b0d2-5c4d-4c9f-9408-5dd1008aff99
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: 'Created pod: web-69578b4f4c-hdhhz'
  metadata:
    creationTimestamp: "2026-12-25T10:29:38Z"
    name: web-69578b4f4c.18f47870b3f1d8d6
    namespace: creation-1
    resourceVersion: "405"
    uid: 23ed8ba3-07c0-458d-b18c-a1e901a5ad39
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
    name: web-69578b4f4c
    namespace: creation-1
    resourceVersion: "268"
    uid: ba42b0d2-5c4d-4c9f-9408-5dd1008aff99
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: 'Created pod: web-69578b4f4c-j6q9h'
  metadata:
    creationTimestamp: "2026-12-25T10:29:39Z"
    name: web-69578b4f4c.18f47870bdcebc7a
    namespace: creation-1
    resourceVersion: "500"
    uid: b775f656-90b4-4225-9283-0964012c4047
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
    namespace: creation-1
    resourceVersion: "250"
    uid: 2a94ea44-03eb-43a6-97d8-5ee3c8a7f67a
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: Scaled up replica set web-69578b4f4c from 0 to 2
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web.18f47870a0293c97
    namespace: creation-1
    resourceVersion: "291"
    uid: e163cd9e-241a-4013-bfff-2b0718631559
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
kind: List
metadata:
  resourceVersion: ""
