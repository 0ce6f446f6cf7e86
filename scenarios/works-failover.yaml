title: The leader dies as a detach begins, and the standby finishes it
controllers: [works]
operator: {replicas: 2}

objects:
  - apiVersion: cluster.open-cluster-management.io/v1
    kind: ManagedCluster
    metadata: {name: edge}
    spec: {hubAcceptsClient: true}
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata: {namespace: edge, name: shop}

steps:
  - fault: {crash: {}}
  - delete: ManagedCluster edge
  - expect:
      ManagedCluster edge: absent
      ManifestWork edge/*: absent
