apiVersion: v1
items:
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:41.303838Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-564875688d-ffdk5
    namespace: rolling-update-1
    resourceVersion: "554"
    uid: 26a7901f-2acd-4435-9c26-469be4a953dd
  kind: Event
  lastTimestamp: null
  message: Successfully assigned rolling-update-1/web-564875688d-ffdk5 to rolling-update-1-node-3
  metadata:
    creationTimestamp: "2026-12-25T10:29:41Z"
    name: web-564875688d-ffdk5.18f47871c7a5dfa8
    namespace: rolling-update-1
    resourceVersion: "584"
    uid: e231ce8a-aae1-40ba-b3f6-be244d734aaa
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:41Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-564875688d-ffdk5
    namespace: rolling-update-1
    uid: 26a7901f-2acd-4435-9c26-469be4a953dd
  kind: Event
  lastTimestamp: "2026-12-25T10:29:41Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:41Z"
    name: web-564875688d-ffdk5.18f47871e4bc81ea
    namespace: rolling-update-1
    resourceVersion: "600"
    uid: 517ffbbc-1681-4362-99ec-927321041ef0
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: rolling-update-1-node-3
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:44.231873Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-564875688d-q7bvk
    namespace: rolling-update-1
    resourceVersion: "672"
    uid: f1cdc7fc-b536-4d06-8496-a75db532b32a
  kind: Event
  lastTimestamp: null
  message: Successfully assigned rolling-update-1/web-564875688d-q7bvk to rolling-update-1-node-2
  metadata:
    creationTimestamp: "2026-12-25T10:29:44Z"
    name: web-564875688d-q7bvk.18f47872762c57e5
    namespace: rolling-update-1
    resourceVersion: "703"
    uid: be2a998e-509f-466f-a8c5-8b00bd60ceb8
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:45Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-564875688d-q7bvk
    namespace: rolling-update-1
    uid: f1cdc7fc-b536-4d06-8496-a75db532b32a
  kind: Event
  lastTimestamp: "2026-12-25T10:29:45Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:46Z"
    name: web-564875688d-q7bvk.18f47872df7db7b7
    namespace: rolling-update-1
    resourceVersion: "784"
    uid: 32acd0db-f6e1-458c-87a8-7d8c8cb3e074
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: rolling-update-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:41Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-564875688d
    namespace: rolling-update-1
    resourceVersion: "530"
    uid: 7448643e-0f67-4dcd-b696-84bfac8ab82d
  kind: Event
  lastTimestamp: "2026-12-25T10:29:41Z"
  message: 'Created pod: web-564875688d-ffdk5'
  metadata:
    creationTimestamp: "2026-12-25T10:29:45Z"
    name: web-564875688d.18f47871ba8dc7a0
    namespace: rolling-update-1
    resourceVersion: "769"
    uid: 2871ca66-adf4-4ecf-ab87-eaaa775b2b25
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:43Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-564875688d
    namespace: rolling-update-1
    resourceVersion: "651"
    uid: 7448643e-0f67-4dcd-b696-84bfac8ab82d
  kind: Event
  lastTimestamp: "2026-12-25T10:29:43Z"
  message: 'Created pod: web-564875688d-q7bvk'
  metadata:
    creationTimestamp: "2026-12-25T10:29:48Z"
    name: web-564875688d.18f478725372abd0
    namespace: rolling-update-1
    resourceVersion: "915"
    uid: 18185312-8738-41b0-8ceb-29380f6941cf
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:37.799097Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-75cc67c68f-nn7mt
    namespace: rolling-update-1
    resourceVersion: "347"
    uid: 2c1131c4-6958-4167-9839-8942110d1015
  kind: Event
  lastTimestamp: null
  message: Successfully assigned rolling-update-1/web-75cc67c68f-nn7mt to rolling-update-1-node-3
  metadata:
    creationTimestamp: "2026-12-25T10:29:37Z"
    name: web-75cc67c68f-nn7mt.18f47870f6c054e8
    namespace: rolling-update-1
    resourceVersion: "376"
    uid: 3e09440e-c3d4-41ef-b209-4f3e52181303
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
    name: web-75cc67c68f-nn7mt
    namespace: rolling-update-1
    uid: 2c1131c4-6958-4167-9839-8942110d1015
  kind: Event
  lastTimestamp: "2026-12-25T10:29:38Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:38Z"
    name: web-75cc67c68f-nn7mt.18f478712733ba17
    namespace: rolling-update-1
    resourceVersion: "428"
    uid: 1140ca94-c42a-4e1c-b8e5-79c0c451abf1
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: rolling-update-1-node-3
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:43Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-75cc67c68f-nn7mt
    namespace: rolling-update-1
    uid: 2c1131c4-6958-4167-9839-8942110d1015
  kind: Event
  lastTimestamp: "2026-12-25T10:29:43Z"
  message: Stopping container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:43Z"
    name: web-75cc67c68f-nn7mt.18f47872375570df
    namespace: rolling-update-1
    resourceVersion: "664"
    uid: 5d8f3e9b-a12d-4b87-9857-cddc6f0f7ccb
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: rolling-update-1-node-3
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T10:29:37.527850Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-75cc67c68f-tzxlp
    namespace: rolling-update-1
    resourceVersion: "326"
    uid: 062b8245-21e3-4d81-8cb9-2cc778db07ed
  kind: Event
  lastTimestamp: null
  message: Successfully assigned rolling-update-1/web-75cc67c68f-tzxlp to rolling-update-1-node-2
  metadata:
    creationTimestamp: "2026-12-25T10:29:37Z"
    name: web-75cc67c68f-tzxlp.18f47870e694ea0b
    namespace: rolling-update-1
    resourceVersion: "372"
    uid: 80443360-5464-4432-b1c6-b8f7ddef71ad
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
    name: web-75cc67c68f-tzxlp
    namespace: rolling-update-1
    uid: 062b8245-21e3-4d81-8cb9-2cc778db07ed
  kind: Event
  lastTimestamp: "2026-12-25T10:29:38Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:38Z"
    name: web-75cc67c68f-tzxlp.18f47871092f19de
    namespace: rolling-update-1
    resourceVersion: "394"
    uid: 61bc5ad1-6712-4b59-bb22-121e39a6815f
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: rolling-update-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:48Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-75cc67c68f-tzxlp
    namespace: rolling-update-1
    uid: 062b8245-21e3-4d81-8cb9-2cc778db07ed
  kind: Event
  lastTimestamp: "2026-12-25T10:29:48Z"
  message: Stopping container web
  metadata:
    creationTimestamp: "2026-12-25T10:29:48Z"
    name: web-75cc67c68f-tzxlp.18f4787388a77f30
    namespace: rolling-update-1
    resourceVersion: "936"
    uid: 36e2fb8a-15fe-4b72-8a59-1e2167c75ffb
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: rolling-update-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:37Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-75cc67c68f
    namespace: rolling-update-1
    resourceVersion: "283"
    uid: 3fb40fbe-fd7e-4e37-b01d-916779c95905
  kind: Event
  lastTimestamp: "2026-12-25T10:29:37Z"
  message: 'Created pod: web-75cc67c68f-tzxlp'
  metadata:
    creationTimestamp: "2026-12-25T10:29:40Z"
    name: web-75cc67c68f.18f47870ccf15581
    namespace: rolling-update-1
    resourceVersion: "521"
    uid: 58d73376-2ef9-4f39-9b9e-1dd3cee78529
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:37Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-75cc67c68f
    namespace: rolling-update-1
    resourceVersion: "283"
    uid: 3fb40fbe-fd7e-4e37-b01d-916779c95905
  kind: Event
  lastTimestamp: "2026-12-25T10:29:37Z"
  message: 'Created pod: web-75cc67c68f-nn7mt'
  metadata:
    creationTimestamp: "2026-12-25T10:29:40Z"
    name: web-75cc67c68f.18f47870ec17d4fb
    namespace: rolling-update-1
    resourceVersion: "536"
    uid: 33310e63-3def-41be-a61c-18d079da0f92
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:42Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-75cc67c68f
    namespace: rolling-update-1
    resourceVersion: "619"
    uid: 3fb40fbe-fd7e-4e37-b01d-916779c95905
  kind: Event
  lastTimestamp: "2026-12-25T10:29:42Z"
  message: 'Deleted pod: web-75cc67c68f-nn7mt'
  metadata:
    creationTimestamp: "2026-12-25T10:29:47Z"
    name: web-75cc67c68f.18f478721929191c
    namespace: rolling-update-1
    resourceVersion: "876"
    uid: d3f8010b-fc1f-40ac-b871-9bbd69061ba8
  reason: SuccessfulDelete
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:47Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: web-75cc67c68f
    namespace: rolling-update-1
    resourceVersion: "802"
    uid: 3fb40fbe-fd7e-4e37-b01d-916779c95905
  kind: Event
  lastTimestamp: "2026-12-25T10:29:47Z"
  message: 'Deleted pod: web-75cc67c68f-tzxlp'
  metadata:
    creationTimestamp: "2026-12-25T10:29:50Z"
    name: web-75cc67c68f.18f4787326211566
    namespace: rolling-update-1
    resourceVersion: "1058"
    uid: dc66c670-3a9b-4fea-b15c-6f52e4f56bb4
  reason: SuccessfulDelete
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
    namespace: rolling-update-1
    resourceVersion: "258"
    uid: c4955b34-e98c-45ce-908e-e36030a52095
  kind: Event
  lastTimestamp: "2026-12-25T10:29:36Z"
  message: Scaled up replica set web-75cc67c68f from 0 to 2
  metadata:
    creationTimestamp: "2026-12-25T10:29:36Z"
    name: web.18f47870a99d31cb
    namespace: rolling-update-1
    resourceVersion: "317"
    uid: b11a7713-4b45-4594-b99b-a995b7d8d1f0
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:40Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: rolling-update-1
    resourceVersion: "511"
    uid: c4955b34-e98c-45ce-908e-e36030a52095
  kind: Event
  lastTimestamp: "2026-12-25T10:29:40Z"
  message: Scaled up replica set web-564875688d from 0 to 1
  metadata:
    creationTimestamp: "2026-12-25T10:29:40Z"
    name: web.18f478719ba56fbb
    namespace: rolling-update-1
    resourceVersion: "550"
    uid: 8f132204-40e0-4fb4-bbb5-11f8fd8468cb
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:42Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: rolling-update-1
    resourceVersion: "603"
    uid: c4955b34-e98c-45ce-908e-e36030a52095
  kind: Event
  lastTimestamp: "2026-12-25T10:29:42Z"
  message: Scaled down replica set web-75cc67c68f from 2 to 1
  metadata:
    creationTimestamp: "2026-12-25T10:29:42Z"
    name: web.18f478720a652ae0
    namespace: rolling-update-1
    resourceVersion: "636"
    uid: 907f3d28-9875-406f-b218-0e0cd07467f7
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:43Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: rolling-update-1
    resourceVersion: "630"
    uid: c4955b34-e98c-45ce-908e-e36030a52095
  kind: Event
  lastTimestamp: "2026-12-25T10:29:43Z"
  message: Scaled up replica set web-564875688d from 1 to 2
  metadata:
    creationTimestamp: "2026-12-25T10:29:44Z"
    name: web.18f478722f883b25
    namespace: rolling-update-1
    resourceVersion: "721"
    uid: 8298d448-2729-4cd1-bc2f-ddbc36426c2d
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T10:29:46Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: rolling-update-1
    resourceVersion: "755"
    uid: c4955b34-e98c-45ce-908e-e36030a52095
  kind: Event
  lastTimestamp: "2026-12-25T10:29:46Z"
  message: Scaled down replica set web-75cc67c68f from 1 to 0
  metadata:
    creationTimestamp: "2026-12-25T10:29:47Z"
    name: web.18f478730ad66e4f
    namespace: rolling-update-1
    resourceVersion: "862"
    uid: 0d2581cd-57b4-4db0-8b02-fc2a891370ee
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
kind: List
metadata:
  resourceVersion: ""
