title: Import a cluster
controllers: [works]

objects:
  - apiVersion: cluster.open-cluster-management.io/v1
    kind: ManagedCluster
    metadata: {name: edge}
    spec: {hubAcceptsClient: true}

steps:
  - expect:
      ManagedCluster edge:
        status: {conditions: [{type: ManagedClusterImportSucceeded, reason: ManagedClusterWaitForImporting}]}

  - apply:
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

  - expect:
      ManifestWork edge/edge-klusterlet-crds:
        metadata: {annotations: {open-cluster-management.io/cleanup-priority: "100"}}
      ManifestWork edge/edge-klusterlet:
        spec: {deleteOption: {propagationPolicy: Orphan}}
      ManagedCluster edge:
        metadata: {finalizers: [managedcluster-import-controller.open-cluster-management.io/manifestwork-cleanup]}
        status: {conditions: [{type: ManagedClusterImportSucceeded, status: "True"}]}
