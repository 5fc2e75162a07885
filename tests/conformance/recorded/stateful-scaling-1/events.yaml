apiVersion: v1
items:
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-31T02:20:37.049699Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-0
    namespace: stateful-scaling-1
    resourceVersion: "918"
    uid: 5dff482d-6ea8-4a9d-b8f9-3b66674a2140
  kind: Event
  lastTimestamp: null
  message: Successfully assigned stateful-scaling-1/web-0 to stateful-scaling-1-node-1
  metadata:
    creationTimestamp: "2026-12-31T02:20:37Z"
    name: web-0.18f6353cf1a7c63f
    namespace: stateful-scaling-1
    resourceVersion: "922"
    uid: a47d0724-c21b-4d46-a8c8-ab2911c61c03
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:37Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-0
    namespace: stateful-scaling-1
    uid: 5dff482d-6ea8-4a9d-b8f9-3b66674a2140
  kind: Event
  lastTimestamp: "2026-12-31T02:20:37Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-31T02:20:37Z"
    name: web-0.18f6353cff6bf1af
    namespace: stateful-scaling-1
    resourceVersion: "925"
    uid: 518c8d6a-faa6-4a23-8987-c0e1ab55b3b8
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: stateful-scaling-1-node-1
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-31T02:20:37.347402Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-1
    namespace: stateful-scaling-1
    resourceVersion: "927"
    uid: 55a6d131-151e-4d6b-8845-e5b490a51dd9
  kind: Event
  lastTimestamp: null
  message: Successfully assigned stateful-scaling-1/web-1 to stateful-scaling-1-node-1
  metadata:
    creationTimestamp: "2026-12-31T02:20:37Z"
    name: web-1.18f6353d03667fcd
    namespace: stateful-scaling-1
    resourceVersion: "933"
    uid: 17a1e7b2-d4b4-4271-8053-a373cc2034ee
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:37Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-1
    namespace: stateful-scaling-1
    uid: 55a6d131-151e-4d6b-8845-e5b490a51dd9
  kind: Event
  lastTimestamp: "2026-12-31T02:20:37Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-31T02:20:37Z"
    name: web-1.18f6353d105cafd6
    namespace: stateful-scaling-1
    resourceVersion: "950"
    uid: 2c445095-6856-433b-8557-01ff11469157
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: stateful-scaling-1-node-1
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:42Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-1
    namespace: stateful-scaling-1
    uid: 55a6d131-151e-4d6b-8845-e5b490a51dd9
  kind: Event
  lastTimestamp: "2026-12-31T02:20:42Z"
  message: Stopping container web
  metadata:
    creationTimestamp: "2026-12-31T02:20:42Z"
    name: web-1.18f6353e32e01c3e
    namespace: stateful-scaling-1
    resourceVersion: "1573"
    uid: fdb35389-e595-47fc-8860-76fb5f095003
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: stateful-scaling-1-node-1
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-31T02:20:39.642494Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-2
    namespace: stateful-scaling-1
    resourceVersion: "1125"
    uid: 45a4c1d5-c70a-4480-b610-cbf76986822d
  kind: Event
  lastTimestamp: null
  message: Successfully assigned stateful-scaling-1/web-2 to stateful-scaling-1-node-2
  metadata:
    creationTimestamp: "2026-12-31T02:20:39Z"
    name: web-2.18f6353d8c3354f0
    namespace: stateful-scaling-1
    resourceVersion: "1143"
    uid: 0710f54b-4ce1-4add-a875-99ccd803d1be
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:40Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-2
    namespace: stateful-scaling-1
    uid: 45a4c1d5-c70a-4480-b610-cbf76986822d
  kind: Event
  lastTimestamp: "2026-12-31T02:20:40Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-31T02:20:40Z"
    name: web-2.18f6353da4b24562
    namespace: stateful-scaling-1
    resourceVersion: "1197"
    uid: ccd5dda7-c3fc-4c6b-a5bb-ee0eda72bbc2
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: stateful-scaling-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:41Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-2
    namespace: stateful-scaling-1
    uid: 45a4c1d5-c70a-4480-b610-cbf76986822d
  kind: Event
  lastTimestamp: "2026-12-31T02:20:41Z"
  message: Stopping container web
  metadata:
    creationTimestamp: "2026-12-31T02:20:41Z"
    name: web-2.18f6353e1766cca2
    namespace: stateful-scaling-1
    resourceVersion: "1507"
    uid: 15b04571-c84a-43be-8b93-99a7b60c2534
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: stateful-scaling-1-node-2
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-31T02:20:40.283774Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-3
    namespace: stateful-scaling-1
    resourceVersion: "1196"
    uid: 9b3a91e3-2e2f-497a-a53c-030b2df2e0ee
  kind: Event
  lastTimestamp: null
  message: Successfully assigned stateful-scaling-1/web-3 to stateful-scaling-1-node-2
  metadata:
    creationTimestamp: "2026-12-31T02:20:40Z"
    name: web-3.18f6353db26bf61f
    namespace: stateful-scaling-1
    resourceVersion: "1224"
    uid: 12e1a631-1da9-4ec3-afb3-5f6679a7cd52
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:40Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-3
    namespace: stateful-scaling-1
    uid: 9b3a91e3-2e2f-497a-a53c-030b2df2e0ee
  kind: Event
  lastTimestamp: "2026-12-31T02:20:40Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-31T02:20:40Z"
    name: web-3.18f6353dbea57818
    namespace: stateful-scaling-1
    resourceVersion: "1253"
    uid: 7cbb6247-cabf-4c27-85fe-c7900e32c72e
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: stateful-scaling-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:40Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-3
    namespace: stateful-scaling-1
    uid: 9b3a91e3-2e2f-497a-a53c-030b2df2e0ee
  kind: Event
  lastTimestamp: "2026-12-31T02:20:40Z"
  message: Stopping container web
  metadata:
    creationTimestamp: "2026-12-31T02:20:40Z"
    name: web-3.18f6353dd7968072
    namespace: stateful-scaling-1
    resourceVersion: "1336"
    uid: 2977d3c9-8d71-4675-a4e2-832a9d0b4bad
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: stateful-scaling-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:37Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: stateful-scaling-1
    resourceVersion: "916"
    uid: e300993a-72f2-4a56-afc1-b5b3a5758df5
  kind: Event
  lastTimestamp: "2026-12-31T02:20:37Z"
  message: create Pod web-0 in StatefulSet web successful
  metadata:
    creationTimestamp: "2026-12-31T02:20:37Z"
    name: web.18f6353cf09bc74a
    namespace: stateful-scaling-1
    resourceVersion: "921"
    uid: 842fd133-c36c-4bb1-90a2-58574885c528
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:37Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: stateful-scaling-1
    resourceVersion: "923"
    uid: e300993a-72f2-4a56-afc1-b5b3a5758df5
  kind: Event
  lastTimestamp: "2026-12-31T02:20:37Z"
  message: create Pod web-1 in StatefulSet web successful
  metadata:
    creationTimestamp: "2026-12-31T02:20:37Z"
    name: web.18f6353d01bd11dd
    namespace: stateful-scaling-1
    resourceVersion: "930"
    uid: b4f71d99-84a2-40a6-be5e-14b940a3b26f
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:39Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: stateful-scaling-1
    resourceVersion: "1110"
    uid: e300993a-72f2-4a56-afc1-b5b3a5758df5
  kind: Event
  lastTimestamp: "2026-12-31T02:20:39Z"
  message: create Pod web-2 in StatefulSet web successful
  metadata:
    creationTimestamp: "2026-12-31T02:20:39Z"
    name: web.18f6353d8c11fb64
    namespace: stateful-scaling-1
    resourceVersion: "1152"
    uid: 40058123-098b-4c7f-ae62-42fd0e81d686
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:40Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: stateful-scaling-1
    resourceVersion: "1170"
    uid: e300993a-72f2-4a56-afc1-b5b3a5758df5
  kind: Event
  lastTimestamp: "2026-12-31T02:20:40Z"
  message: create Pod web-3 in StatefulSet web successful
  metadata:
    creationTimestamp: "2026-12-31T02:20:40Z"
    name: web.18f6353dacd27cc9
    namespace: stateful-scaling-1
    resourceVersion: "1220"
    uid: 46bbcaf5-7b3f-46c0-873a-db4c26e7b81b
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:40Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: stateful-scaling-1
    resourceVersion: "1309"
    uid: e300993a-72f2-4a56-afc1-b5b3a5758df5
  kind: Event
  lastTimestamp: "2026-12-31T02:20:40Z"
  message: delete Pod web-3 in StatefulSet web successful
  metadata:
    creationTimestamp: "2026-12-31T02:20:40Z"
    name: web.18f6353dd6cb21d8
    namespace: stateful-scaling-1
    resourceVersion: "1346"
    uid: 3b0753eb-cfd8-41cb-850f-458f6e429ee1
  reason: SuccessfulDelete
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:42Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: stateful-scaling-1
    resourceVersion: "1448"
    uid: e300993a-72f2-4a56-afc1-b5b3a5758df5
  kind: Event
  lastTimestamp: "2026-12-31T02:20:42Z"
  message: delete Pod web-2 in StatefulSet web successful
  metadata:
    creationTimestamp: "2026-12-31T02:20:42Z"
    name: web.18f6353e18c4673c
    namespace: stateful-scaling-1
    resourceVersion: "1522"
    uid: 5dcf5f49-9617-4599-ac23-14b57ae1fdf8
  reason: SuccessfulDelete
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T02:20:42Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
    namespace: stateful-scaling-1
    resourceVersion: "1538"
    uid: e300993a-72f2-4a56-afc1-b5b3a5758df5
  kind: Event
  lastTimestamp: "2026-12-31T02:20:42Z"
  message: delete Pod web-1 in StatefulSet web successful
  metadata:
    creationTimestamp: "2026-12-31T02:20:42Z"
    name: web.18f6353e311c13ce
    namespace: stateful-scaling-1
    resourceVersion: "1567"
    uid: da6d71ee-0762-4dc6-836a-f82fbdca43a3
  reason: SuccessfulDelete
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
kind: List
metadata:
  resourceVersion: ""
