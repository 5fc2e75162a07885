apiVersion: v1
items:
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-31T01:55:24.527825Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-5q8hw
    namespace: job-deadline-1
    resourceVersion: "236"
    uid: 5d5236bc-bedc-4350-bd4c-50686f7d2663
  kind: Event
  lastTimestamp: null
  message: Successfully assigned job-deadline-1/web-5q8hw to job-deadline-1-node-2
  metadata:
    creationTimestamp: "2026-12-31T01:55:24Z"
    name: web-5q8hw.18f633dcc85379ab
    namespace: job-deadline-1
    resourceVersion: "265"
    uid: 417a0f07-dec5-4898-9972-e8343d122651
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:24Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-5q8hw
    namespace: job-deadline-1
    uid: 5d5236bc-bedc-4350-bd4c-50686f7d2663
  kind: Event
  lastTimestamp: "2026-12-31T01:55:24Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-31T01:55:24Z"
    name: web-5q8hw.18f633dce33d3d0e
    namespace: job-deadline-1
    resourceVersion: "309"
    uid: 0efd112c-883f-4841-857b-ce11be37974d
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: job-deadline-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:29Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-5q8hw
    namespace: job-deadline-1
    uid: 5d5236bc-bedc-4350-bd4c-50686f7d2663
  kind: Event
  lastTimestamp: "2026-12-31T01:55:29Z"
  message: Stopping container web
  metadata:
    creationTimestamp: "2026-12-31T01:55:29Z"
    name: web-5q8hw.18f633ddd9c9b34b
    namespace: job-deadline-1
    resourceVersion: "503"
    uid: 8e9b732c-1f37-41a0-a6b9-e47824f61f3f
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: job-deadline-1-node-2
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-31T01:55:24.520097Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: web-b5nl7
    namespace: job-deadline-1
    resourceVersion: "223"
    uid: 98b82552-fc0d-4a08-9335-7d9ec3c06207
  kind: Event
  lastTimestamp: null
  message: Successfully assigned job-deadline-1/web-b5nl7 to job-deadline-1-node-2
  metadata:
    creationTimestamp: "2026-12-31T01:55:24Z"
    name: web-b5nl7.18f633dcc7ddb076
    namespace: job-deadline-1
    resourceVersion: "264"
    uid: 336b5e89-c04a-405a-be5d-86b64a8f5cf0
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:24Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-b5nl7
    namespace: job-deadline-1
    uid: 98b82552-fc0d-4a08-9335-7d9ec3c06207
  kind: Event
  lastTimestamp: "2026-12-31T01:55:24Z"
  message: Started container web
  metadata:
    creationTimestamp: "2026-12-31T01:55:24Z"
    name: web-b5nl7.18f633dcd06b937f
    namespace: job-deadline-1
    resourceVersion: "282"
    uid: 1b264e88-fa7e-4380-a751-af0f2eeaab17
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: job-deadline-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:29Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{web}
    kind: Pod
    name: web-b5nl7
    namespace: job-deadline-1
    uid: 98b82552-fc0d-4a08-9335-7d9ec3c06207
  kind: Event
  lastTimestamp: "2026-12-31T01:55:29Z"
  message: Stopping container web
  metadata:
    creationTimestamp: "2026-12-31T01:55:29Z"
    name: web-b5nl7.18f633ddd808dcf5
    namespace: job-deadline-1
    resourceVersion: "501"
    uid: 99d8cf32-9d27-4581-8816-99e8f0a5f789
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
    host: job-deadline-1-node-2
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:24Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: web
    namespace: job-deadline-1
    resourceVersion: "196"
    uid: 04db8aee-27cc-401f-a6ce-94d8829c1a66
  kind: Event
  lastTimestamp: "2026-12-31T01:55:24Z"
  message: 'Created pod: web-b5nl7'
  metadata:
    creationTimestamp: "2026-12-31T01:55:24Z"
    name: web.18f633dcb530f3e3
    namespace: job-deadline-1
    resourceVersion: "240"
    uid: 0b85224b-bcc8-43ab-8637-705e3b3c9990
  reason: SuccessfulCreate
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:24Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: web
    namespace: job-deadline-1
    resourceVersion: "196"
    uid: 04db8aee-27cc-401f-a6ce-94d8829c1a66
  kind: Event
  lastTimestamp: "2026-12-31T01:55:24Z"
  message: 'Created pod: web-5q8hw'
  metadata:
    creationTimestamp: "2026-12-31T01:55:24Z"
    name: web.18f633dcbf1b7292
    namespace: job-deadline-1
    resourceVersion: "273"
    uid: 4d6d5789-38c0-4750-bf9a-9a706da817ee
  reason: SuccessfulCreate
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:29Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: web
    namespace: job-deadline-1
    resourceVersion: "343"
    uid: 04db8aee-27cc-401f-a6ce-94d8829c1a66
  kind: Event
  lastTimestamp: "2026-12-31T01:55:29Z"
  message: 'Deleted pod: web-b5nl7'
  metadata:
    creationTimestamp: "2026-12-31T01:55:29Z"
    name: web.18f633ddd3495689
    namespace: job-deadline-1
    resourceVersion: "497"
    uid: 5670d06a-b458-4b81-a96e-c4e7627b4aa8
  reason: SuccessfulDelete
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:29Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: web
    namespace: job-deadline-1
    resourceVersion: "343"
    uid: 04db8aee-27cc-401f-a6ce-94d8829c1a66
  kind: Event
  lastTimestamp: "2026-12-31T01:55:29Z"
  message: 'Deleted pod: web-5q8hw'
  metadata:
    creationTimestamp: "2026-12-31T01:55:29Z"
    name: web.18f633ddd4177adc
    namespace: job-deadline-1
    resourceVersion: "498"
    uid: 356bf2b8-e230-4f39-977c-79308ad291d5
  reason: SuccessfulDelete
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-31T01:55:30Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: web
    namespace: job-deadline-1
    resourceVersion: "527"
    uid: 04db8aee-27cc-401f-a6ce-94d8829c1a66
  kind: Event
  lastTimestamp: "2026-12-31T01:55:30Z"
  message: Job was active longer than specified deadline
  metadata:
    creationTimestamp: "2026-12-31T01:55:30Z"
    name: web.18f633de0fedac1d
    namespace: job-deadline-1
    resourceVersion: "529"
    uid: 06c6ce77-03d0-4389-80c1-6c1ea24a8283
  reason: DeadlineExceeded
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Warning
kind: List
metadata:
  resourceVersion: ""
