title: Force out a fleet of unreachable clusters
controllers: [works]

objects:
  - copies: 3
    of:
      - apiVersion: cluster.open-cluster-management.io/v1
        kind: ManagedCluster
        metadata: {name: edge-$n}
        spec: {hubAcceptsClient: true}
        status:
          conditions:
            - type: ManagedClusterConditionAvailable
              status: "Unknown"
              reason: ManagedClusterLeaseUpdateStopped
              message: ""
              lastTransitionTime: "2026-01-01T00:00:00Z"
      - apiVersion: v1
        kind: Secret
        type: Opaque
        metadata:
          namespace: edge-$n
          name: edge-$n-import
          labels: {managedcluster-import-controller.open-cluster-management.io/import-secret: ""}
        data: # a Klusterlet, and its CRD
          import.yaml: YXBpVmVyc2lvbjogb3BlcmF0b3Iub3Blbi1jbHVzdGVyLW1hbmFnZW1lbnQuaW8vdjEKa2luZDogS2x1c3RlcmxldAptZXRhZGF0YToge25hbWU6IGtsdXN0ZXJsZXR9Cg==
          crds.yaml: YXBpVmVyc2lvbjogYXBpZXh0ZW5zaW9ucy5rOHMuaW8vdjEKa2luZDogQ3VzdG9tUmVzb3VyY2VEZWZpbml0aW9uCm1ldGFkYXRhOiB7bmFtZToga2x1c3RlcmxldHN9Cg==
      - apiVersion: addon.open-cluster-management.io/v1alpha1
        kind: ManagedClusterAddOn
        metadata:
          namespace: edge-$n
          name: search
          finalizers: [addon.open-cluster-management.io/addon-pre-delete]
        spec: {}

steps:
  - delete: ManagedCluster edge-*
  - expect:
      ManagedCluster edge-*: absent
      ManagedClusterAddOn edge-*/*: absent
      ManifestWork edge-*/*: absent
