title: Lose the key that encrypts Pulp's database fields, and restore it
controllers: [pulp]
operator: {variables: {WATCH_NAMESPACE: pulp}}

objects:
  - &key
    apiVersion: v1
    kind: Secret
    metadata: {name: repo-db-fields-encryption, namespace: pulp}
    stringData: {database_fields.symmetric.key: YS1tYWRlLXVwLWtleS1mb3ItdGhpcy1zY2VuYXJpbyE=}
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
      db_fields_encryption_secret: repo-db-fields-encryption

steps:
  - expect:
      Pulp pulp/repo: {status: {conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]}}

  # A new key could not read the stored rows, so none is made, and the pods keep running with the one they have.
  - delete: Secret pulp/repo-db-fields-encryption
  - expect:
      Secret pulp/repo-db-fields-encryption: absent
      Pulp pulp/repo:
        status: {conditions: [{type: Pulp-Operator-Finished-Execution, status: "False", reason: SecretLost}]}
      Deployment pulp/repo-api: {status: {readyReplicas: 1}}

  - apply: *key
  - expect:
      Pulp pulp/repo:
        status:
          last_deployment_update: null
          conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]
