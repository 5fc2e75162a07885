# The Events of the first incident, rebuilt from its report: one replica, four pods created and three deleted.
apiVersion: v1
items:
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service.1, namespace: default}
  involvedObject: {kind: Deployment, name: ironic-service, namespace: default}
  source: {component: deployment-controller}
  reason: ScalingReplicaSet
  message: 'Scaled up replica set ironic-service-6b7f9c8d5 from 0 to 1'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5.2, namespace: default}
  involvedObject: {kind: ReplicaSet, name: ironic-service-6b7f9c8d5, namespace: default}
  source: {component: replicaset-controller}
  reason: SuccessfulCreate
  message: 'Created pod: ironic-service-6b7f9c8d5-f7bcs'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5-f7bcs.3, namespace: default}
  involvedObject: {kind: Pod, name: ironic-service-6b7f9c8d5-f7bcs, namespace: default}
  source: {component: default-scheduler}
  reason: Scheduled
  message: 'Successfully assigned default/ironic-service-6b7f9c8d5-f7bcs to minikube'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5.4, namespace: default}
  involvedObject: {kind: ReplicaSet, name: ironic-service-6b7f9c8d5, namespace: default}
  source: {component: replicaset-controller}
  reason: SuccessfulCreate
  message: 'Created pod: ironic-service-6b7f9c8d5-8lzrh'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5-8lzrh.5, namespace: default}
  involvedObject: {kind: Pod, name: ironic-service-6b7f9c8d5-8lzrh, namespace: default}
  source: {component: default-scheduler}
  reason: Scheduled
  message: 'Successfully assigned default/ironic-service-6b7f9c8d5-8lzrh to minikube-m03'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5.6, namespace: default}
  involvedObject: {kind: ReplicaSet, name: ironic-service-6b7f9c8d5, namespace: default}
  source: {component: replicaset-controller}
  reason: SuccessfulCreate
  message: 'Created pod: ironic-service-6b7f9c8d5-ntzxt'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5-ntzxt.7, namespace: default}
  involvedObject: {kind: Pod, name: ironic-service-6b7f9c8d5-ntzxt, namespace: default}
  source: {component: default-scheduler}
  reason: Scheduled
  message: 'Successfully assigned default/ironic-service-6b7f9c8d5-ntzxt to minikube-m02'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5.8, namespace: default}
  involvedObject: {kind: ReplicaSet, name: ironic-service-6b7f9c8d5, namespace: default}
  source: {component: replicaset-controller}
  reason: SuccessfulDelete
  message: 'Deleted pod: ironic-service-6b7f9c8d5-f7bcs'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5.9, namespace: default}
  involvedObject: {kind: ReplicaSet, name: ironic-service-6b7f9c8d5, namespace: default}
  source: {component: replicaset-controller}
  reason: SuccessfulDelete
  message: 'Deleted pod: ironic-service-6b7f9c8d5-8lzrh'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5.10, namespace: default}
  involvedObject: {kind: ReplicaSet, name: ironic-service-6b7f9c8d5, namespace: default}
  source: {component: replicaset-controller}
  reason: SuccessfulDelete
  message: 'Deleted pod: ironic-service-6b7f9c8d5-ntzxt'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5.11, namespace: default}
  involvedObject: {kind: ReplicaSet, name: ironic-service-6b7f9c8d5, namespace: default}
  source: {component: replicaset-controller}
  reason: SuccessfulCreate
  message: 'Created pod: ironic-service-6b7f9c8d5-j6sr2'
  firstTimestamp: "2025-07-09T12:00:28Z"
  lastTimestamp: "2025-07-09T12:00:28Z"
  count: 1
- apiVersion: v1
  kind: Event
  metadata: {name: ironic-service-6b7f9c8d5-j6sr2.12, namespace: default}
  involvedObject: {kind: Pod, name: ironic-service-6b7f9c8d5-j6sr2, namespace: default}
  source: {component: default-scheduler}
  reason: Scheduled
  message: 'Successfully assigned default/ironic-service-6b7f9c8d5-j6sr2 to minikube-m02'
  firstTimestamp: "2025-07-09T12:00:30Z"
  lastTimestamp: "2025-07-09T12:00:30Z"
  count: 1
kind: List
