title: A cluster goes offline halfway through its detach
controllers: [works]

objects:
  - apiVersion: cluster.open-cluster-management.io/v1
    kind: ManagedCluster
    metadata: {name: edge}
    spec: {hubAcceptsClient: true}
  - apiVersion: v1
    kind: Secret
    type: Opaque
    metadata:
      namespace: edge
      name: edge-import
      labels: {managedcluster-import-controller.open-cluster-management.io/import-secret: ""}
    data: # a Klusterlet, and its CRD
      import.yaml: YXBpVmVyc2lvbjogb3BlcmF0b3Iub3Blbi1jbHVzdGVyLW1hbmFnZW1lbnQuaW8vdjEKa2luZDogS2x1c3RlcmxldAptZXRhZGF0YToge25hbWU6IGtsdXN0ZXJsZXR9Cg==
      crds.yaml: YXBpVmVyc2lvbjogYXBpZXh0ZW5zaW9ucy5rOHMuaW8vdjEKa2luZDogQ3VzdG9tUmVzb3VyY2VEZWZpbml0aW9uCm1ldGFkYXRhOiB7bmFtZToga2x1c3RlcmxldHN9Cg==
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata: {namespace: edge, name: shop}
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata:
      namespace: edge
      name: audit
      annotations: {open-cluster-management/postpone-delete: ""}

steps:
  - delete: ManagedCluster edge
  - expect:
      ManifestWork edge/shop: absent

  - break: agent/edge
  - delete: ManifestWork edge/audit

  # The hub still takes the cluster for available, so the work waits for its agent.
  - expect:
      ManifestWork edge/*: 3

  # After five minutes the lease lapses, and the rest goes by force.
  - wait: 6m
  - expect:
      ManifestWork edge/*: absent
      RoleBinding edge/*: absent
      ManagedCluster edge: absent
