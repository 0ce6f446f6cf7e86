title: Import and detach a cluster whose klusterlet runs on another
controllers: [works]

objects:
  - apiVersion: cluster.open-cluster-management.io/v1
    kind: ManagedCluster
    metadata: {name: host}
    spec: {hubAcceptsClient: true}
  - apiVersion: v1
    kind: Secret
    type: Opaque
    metadata:
      namespace: host
      name: host-import
      labels: {managedcluster-import-controller.open-cluster-management.io/import-secret: ""}
    data: # a Klusterlet, and its CRD
      import.yaml: YXBpVmVyc2lvbjogb3BlcmF0b3Iub3Blbi1jbHVzdGVyLW1hbmFnZW1lbnQuaW8vdjEKa2luZDogS2x1c3RlcmxldAptZXRhZGF0YToge25hbWU6IGtsdXN0ZXJsZXR9Cg==
      crds.yaml: YXBpVmVyc2lvbjogYXBpZXh0ZW5zaW9ucy5rOHMuaW8vdjEKa2luZDogQ3VzdG9tUmVzb3VyY2VEZWZpbml0aW9uCm1ldGFkYXRhOiB7bmFtZToga2x1c3RlcmxldHN9Cg==
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata: {namespace: host, name: shop}
  - apiVersion: cluster.open-cluster-management.io/v1
    kind: ManagedCluster
    metadata:
      name: guest
      annotations:
        import.open-cluster-management.io/klusterlet-deploy-mode: Hosted
        import.open-cluster-management.io/hosting-cluster-name: host
    spec: {hubAcceptsClient: true}
  - apiVersion: v1
    kind: Secret
    type: Opaque
    metadata:
      namespace: guest
      name: guest-import
      labels: {managedcluster-import-controller.open-cluster-management.io/import-secret: ""}
    data: # a Klusterlet
      import.yaml: YXBpVmVyc2lvbjogb3BlcmF0b3Iub3Blbi1jbHVzdGVyLW1hbmFnZW1lbnQuaW8vdjEKa2luZDogS2x1c3RlcmxldAptZXRhZGF0YToge25hbWU6IGtsdXN0ZXJsZXR9Cg==
  - apiVersion: v1
    kind: Secret
    type: Opaque
    metadata: {namespace: guest, name: auto-import-secret}
    data: {kubeconfig: a2luZDogQ29uZmln}
  - apiVersion: addon.open-cluster-management.io/v1alpha1
    kind: ManagedClusterAddOn
    metadata:
      namespace: guest
      name: search
      finalizers: [addon.open-cluster-management.io/hosting-manifests-cleanup]
    spec: {}

steps:
  - expect:
      ManifestWork host/guest-hosted-*: 2
      Secret guest/auto-import-secret: absent
      ManagedCluster guest:
        status: {conditions: [{type: ManagedClusterImportSucceeded, status: "True"}]}

  # The add-on goes first, then the klusterlet, then its kubeconfig.
  - delete: ManagedCluster guest
  - expect:
      ManagedCluster guest: absent
      ManifestWork host/guest-*: absent
      ManifestWork host/addon-*: absent
      ManifestWork host/shop: present
