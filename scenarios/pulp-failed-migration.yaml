title: Upgrade Pulp, when the first migration fails
controllers: [pulp]
operator: {variables: {WATCH_NAMESPACE: pulp}}

objects:
  - apiVersion: repo-manager.pulpproject.org/v1
    kind: Pulp
    metadata: {name: repo, namespace: pulp}
    spec:
      image_version: "3.80"
      image_web_version: "3.80"
      database: {postgres_storage_class: standard}
      file_storage_storage_class: standard
      file_storage_access_mode: ReadWriteMany
      file_storage_size: 2Gi

steps:
  - expect:
      Pulp pulp/repo: {status: {conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]}}

  - break: migration
  - patch:
      Pulp pulp/repo: {spec: {image_version: "3.81", image_web_version: "3.81"}}

  # The old image goes on serving.
  - expect:
      Pulp pulp/repo:
        status:
          image: quay.io/pulp/pulp-minimal:3.80
          conditions:
            - {type: Pulp-Operator-Finished-Execution, status: "False", reason: JobFailed}
            - {type: Pulp-API-Ready, status: "True"}
      Deployment pulp/repo-api:
        spec: {template: {spec: {containers: [{image: "quay.io/pulp/pulp-minimal:3.80"}]}}}

  # The Job is tried again after half a minute.
  - fix: migration
  - wait: 35s
  - expect:
      Pulp pulp/repo:
        status:
          image: quay.io/pulp/pulp-minimal:3.81
          conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]
      Deployment pulp/repo-api:
        spec: {template: {spec: {containers: [{image: "quay.io/pulp/pulp-minimal:3.81"}]}}}
