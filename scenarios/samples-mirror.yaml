title: Move the samples to a mirror that the image policy first refuses
controllers: [samples]
operator: {release: 4.22.0, content: content/4.22}

objects:
  - apiVersion: config.openshift.io/v1
    kind: Image
    metadata: {name: cluster}
    spec: {registrySources: {blockedRegistries: ["mirror.example:5000"]}}

steps:
  - patch:
      Config cluster: {spec: {samplesRegistry: "mirror.example:5000"}}
  - expect:
      ClusterOperator openshift-samples:
        status: {conditions: [{type: Degraded, status: "True", reason: InvalidConfiguration}]}
      ImageStream openshift/nodejs:
        spec: {tags: [{name: "22", from: {name: "quay.io/demo/nodejs-22:latest"}}]}

  - patch:
      Image cluster: {spec: {registrySources: null}}
  - expect:
      Config cluster: {status: {samplesRegistry: "mirror.example:5000"}}
      ImageStream openshift/nodejs:
        spec: {tags: [{name: "22", from: {name: "mirror.example:5000/demo/nodejs-22:latest"}}]}
