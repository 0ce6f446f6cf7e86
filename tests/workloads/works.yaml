title: Adopt $size unreachable clusters, then detach them
controllers: [works]
stopped: [registration, registration-collector, klusterlet-operator, work-agent, addon-manager]

objects:
  - copies: $size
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
      - &work
        apiVersion: work.open-cluster-management.io/v1
        kind: ManifestWork
        metadata: &held
          namespace: edge-$n
          name: shop
          finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
        spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}}]}}
      - <<: *work
        metadata:
          <<: *held
          name: edge-$n-klusterlet
          labels: {import.open-cluster-management.io/klusterlet-works: "true"}
      - apiVersion: addon.open-cluster-management.io/v1alpha1
        kind: ManagedClusterAddOn
        metadata:
          namespace: edge-$n
          name: search
          finalizers: [addon.open-cluster-management.io/addon-pre-delete]
        spec: {}

steps:
  - expect:
      ManagedCluster edge-*:
        metadata: {finalizers: [managedcluster-import-controller.open-cluster-management.io/manifestwork-cleanup]}
  - delete: ManagedCluster edge-*
  - expect:
      ManagedCluster edge-*: absent
