title: Install $size samples, then upgrade them
controllers: [samples]
operator: {release: 1.0.0, content: $folder/1.0.0}
stopped: [importer]

objects:
  # With a proxy set, no registry is probed.
  - apiVersion: config.openshift.io/v1
    kind: Proxy
    metadata: {name: cluster}
    status: {httpProxy: "http://127.0.0.1:1"}
  - {apiVersion: config.openshift.io/v1, kind: Image, metadata: {name: cluster}, spec: {}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: openshift-config}}

steps:
  - expect:
      ClusterOperator openshift-samples: {status: {versions: [{version: 1.0.0}]}}
  - restart: {release: 2.0.0, content: $folder/2.0.0}
  - expect:
      ClusterOperator openshift-samples: {status: {versions: [{version: 2.0.0}]}}
