title: Install $size Pulps, then upgrade them
controllers: [pulp]
operator: {variables: {WATCH_NAMESPACE: pulp}}

objects:
  - copies: $size
    of:
      apiVersion: repo-manager.pulpproject.org/v1
      kind: Pulp
      metadata: {name: repo-$n, namespace: pulp}
      spec:
        image_version: "3.80"
        image_web_version: "3.80"
        database: {postgres_storage_class: standard}
        file_storage_storage_class: standard
        file_storage_access_mode: ReadWriteMany
        file_storage_size: 2Gi

steps:
  - expect:
      Pulp pulp/*: {status: {conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]}}
  - patch:
      Pulp pulp/*: {spec: {image_version: "3.81", image_web_version: "3.81"}}
  - expect:
      Pulp pulp/*:
        status:
          image: "*:3.81*"
          conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]
