format: 1
crds: [crd.yaml]
helper:
  command: [python3, cloud.py]
  reset: curl -sSf -X DELETE http://127.0.0.1:$TRAWL_HELPER_PORT/
  dump: curl -sSf http://127.0.0.1:$TRAWL_HELPER_PORT/
steps:
  - apply: db.yaml
  - assert: {apiVersion: example.com/v1, kind: Database, metadata: {name: db}, status: {version: 1}}
  - patch: {apiVersion: example.com/v1, kind: Database, metadata: {name: db}, spec: {version: 2}}
  - delete: db.yaml
  - error: {apiVersion: example.com/v1, kind: Database}
invariants:
  one-password: '[.secrets[] | select(.metadata.labels.database == "db")] | length <= 1'
