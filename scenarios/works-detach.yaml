title: Detach a cluster in order, with the agent last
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
  - apiVersion: addon.open-cluster-management.io/v1alpha1
    kind: ManagedClusterAddOn
    metadata:
      namespace: edge
      name: search
      finalizers: [addon.open-cluster-management.io/addon-pre-delete]
    spec: {}
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata: {namespace: edge, name: shop}
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata:
      namespace: edge
      name: database
      annotations: {open-cluster-management.io/cleanup-priority: "10"}
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata:
      namespace: edge
      name: audit
      annotations: {open-cluster-management/postpone-delete: ""}

steps:
  - delete: ManagedCluster edge

  # The postponed work stays for ten minutes, and holds back the higher priority and the agent.
  - expect:
      ManagedClusterAddOn edge/*: absent
      ManifestWork edge/shop: absent
      ManifestWork edge/*: 4
      ManagedCluster edge:
        status: {conditions: [{type: ManagedClusterImportSucceeded, reason: ManagedClusterDetaching}]}

  - wait: 11m
  - expect:
      ManifestWork edge/*: absent
      ManagedCluster edge: absent
