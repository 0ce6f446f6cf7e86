title: Move Pulp to an external database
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

  # Nothing changes until the Secret exists.
  - patch:
      Pulp pulp/repo: {spec: {database: {external_db_secret: external}}}
  - expect:
      Pulp pulp/repo:
        status:
          conditions:
            - {type: Pulp-Operator-Finished-Execution, reason: MissingReference, message: "*external_db_secret*"}

  - apply:
      apiVersion: v1
      kind: Secret
      metadata: {name: external, namespace: pulp}
      stringData:
        POSTGRES_HOST: db.example
        POSTGRES_PORT: "5432"
        POSTGRES_DB_NAME: pulp
        POSTGRES_USERNAME: pulp
        POSTGRES_PASSWORD: it's a "long" password
        POSTGRES_SSLMODE: require
  - expect:
      Pulp pulp/repo:
        status: {conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]}
      Deployment pulp/repo-worker:
        spec:
          template:
            spec:
              containers: [{env: [{name: POSTGRES_SERVICE_HOST, valueFrom: {secretKeyRef: {name: external}}}]}]
      # The old database is the way back, so it stays.
      StatefulSet pulp/repo-database: present
      Secret pulp/repo-postgres-configuration: present
      PersistentVolumeClaim pulp/repo-postgres-repo-database-0: present
