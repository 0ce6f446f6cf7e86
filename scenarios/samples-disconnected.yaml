title: Start on a disconnected cluster, install from a mirror, and delete the Config
controllers: [samples]
operator: {release: 4.22.0, content: content/4.22}
broken: [registry.redhat.io, quay.io]

steps:
  - wait: 6m
  - expect:
      Config cluster: {spec: {managementState: Removed}}
      ImageStream openshift/*: 0
      ClusterOperator openshift-samples:
        status: {conditions: [{type: Available, status: "True", reason: TermsBasedRegistryUnreacahable}]}
      # What the admin has to mirror.
      ConfigMap openshift-cluster-samples-operator/imagestreamtag-to-image:
        data: {nodejs_22: "quay.io/demo/nodejs-22:latest"}

  - patch:
      Config cluster: {spec: {managementState: Managed, samplesRegistry: mirror.example}}
  - expect:
      ImageStream openshift/*: 2
      ClusterOperator openshift-samples:
        status: {conditions: [{type: Available, status: "True", reason: null}]}

  # The samples go with the Config, and the operator starts over.
  - delete: Config cluster
  - wait: 6m
  - expect:
      ImageStream openshift/*: 0
      Config cluster: {spec: {managementState: Removed, samplesRegistry: null}}
