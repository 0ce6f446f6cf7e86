title: Take over a Pulp from the Go operator, and then upgrade it
controllers: [pulp]
operator: {variables: {WATCH_NAMESPACE: pulp}}
stopped: [operator]

# An installation in the Go operator's shape. `as-go-words-it` stands for its scripts and files, which differ from ours.
objects:
  - apiVersion: repo-manager.pulpproject.org/v1
    kind: Pulp
    metadata:
      name: repo
      namespace: pulp
      # Has the simulator hold the operator to creating nothing, deleting nothing and changing no pod template.
      annotations: {sim.evenkeel.dev/settled-by-go: "true"}
    spec:
      <<: &secrets
        admin_password_secret: repo-admin-password
        container_token_secret: repo-container-auth
        db_fields_encryption_secret: repo-db-fields-encryption
        pulp_secret_key: repo-secret-key
      image_version: "3.80"
      image_web_version: "3.80"
      database: {postgres_storage_class: standard}
      file_storage_storage_class: standard
      file_storage_access_mode: ReadWriteMany
      file_storage_size: 2Gi
    status:
      <<: *secrets
      image: &image quay.io/pulp/pulp-minimal:3.80
      storage_type: StorageClass
      conditions: [{type: Pulp-Operator-Finished-Execution, status: "True", reason: OperatorFinishedExecution}]

  - apiVersion: v1
    kind: Secret
    metadata: &owned
      name: repo-server
      namespace: pulp
      labels: &common {app.kubernetes.io/part-of: pulp, app.kubernetes.io/managed-by: pulp-operator, pulp_cr: repo}
      ownerReferences:
        - {apiVersion: repo-manager.pulpproject.org/v1, kind: Pulp, name: repo, controller: true, blockOwnerDeletion: true}
    stringData: {settings.py: "# as-go-words-it, with made-up-password"}
  - apiVersion: v1
    kind: Secret
    metadata: {<<: *owned, name: repo-postgres-configuration}
    stringData: {username: pulp, password: made-up-password, database: pulp, port: "5432", sslmode: prefer}
  - {apiVersion: v1, kind: Secret, metadata: {<<: *owned, name: repo-secret-key}, stringData: {secret_key: made-up}}
  - apiVersion: v1
    kind: Secret
    # The hash says that the Go operator has applied this password.
    metadata: {<<: *owned, name: repo-admin-password, labels: {<<: *common, pulp-operator-hash: 2f9916bd}}
    stringData: {password: pw}
  - apiVersion: v1
    kind: Secret
    metadata: {name: repo-db-fields-encryption, namespace: pulp, labels: *common}
    stringData: {database_fields.symmetric.key: made-up}
  - apiVersion: v1
    kind: Secret
    metadata: {name: repo-container-auth, namespace: pulp, labels: *common}
    stringData: {container_auth_private_key.pem: made-up, container_auth_public_key.pem: made-up}
  - {apiVersion: v1, kind: ConfigMap, metadata: {<<: *owned, name: repo-configmap}, data: {nginx.conf: "# as-go-words-it"}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {<<: *owned, name: repo-file-storage}
    spec: {accessModes: [ReadWriteMany], storageClassName: standard, resources: {requests: {storage: 2Gi}}}

  - {apiVersion: v1, kind: ServiceAccount, metadata: {<<: *owned, name: repo, labels: {app.kubernetes.io/part-of: pulp}}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: &unowned {name: repo, namespace: pulp, labels: {app.kubernetes.io/part-of: pulp}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: *unowned
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: repo}

  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      <<: *owned
      name: repo-database
      labels: &database
        {<<: *common, app: pulp-database, app.kubernetes.io/component: database, app.kubernetes.io/name: pulp-database, app.kubernetes.io/instance: pulp-database-repo}
    spec:
      selector: {matchLabels: *database}
      volumeClaimTemplates:
        - metadata: {name: repo-postgres}
          spec: {accessModes: [ReadWriteOnce], storageClassName: standard, resources: {requests: {storage: 8Gi}}}
      template:
        metadata: {labels: *database}
        spec:
          serviceAccountName: repo
          affinity: {}
          securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch}
          containers:
            - name: postgres
              # The default when it was installed. New databases get 15.
              image: docker.io/library/postgres:13
              securityContext: &restricted
                {allowPrivilegeEscalation: false, runAsNonRoot: true, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
              ports: [{name: postgres, containerPort: 5432}]
              env:
                - {name: POSTGRESQL_DATABASE, valueFrom: &name {secretKeyRef: {name: repo-postgres-configuration, key: database}}}
                - {name: POSTGRESQL_USER, valueFrom: &user {secretKeyRef: {name: repo-postgres-configuration, key: username}}}
                - {name: POSTGRESQL_PASSWORD, valueFrom: &password {secretKeyRef: {name: repo-postgres-configuration, key: password}}}
                - {name: POSTGRES_DB, valueFrom: *name}
                - {name: POSTGRES_USER, valueFrom: *user}
                - {name: POSTGRES_PASSWORD, valueFrom: *password}
                - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
                - {name: POSTGRES_INITDB_ARGS, value: --auth-host=scram-sha-256}
                - {name: POSTGRES_HOST_AUTH_METHOD, value: scram-sha-256}
              volumeMounts: [{name: repo-postgres, mountPath: /var/lib/postgresql/data, subPath: data}]
              readinessProbe: &accepts
                {exec: {command: [/bin/sh, -i, -c, pg_isready -U pulp -h 127.0.0.1 -p 5432]}, initialDelaySeconds: 5, timeoutSeconds: 5, failureThreshold: 6}
              livenessProbe: {<<: *accepts, initialDelaySeconds: 30}

  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      <<: *owned
      name: repo-content
      labels: &content
        {<<: *common, app: pulp-content, app.kubernetes.io/component: content, app.kubernetes.io/name: pulp-content, app.kubernetes.io/instance: pulp-content-repo}
    spec:
      selector: {matchLabels: *content}
      template:
        metadata: {labels: *content}
        spec: &pod
          serviceAccountName: repo
          securityContext: &as-pulp {runAsUser: 700, fsGroup: 700}
          volumes:
            - &settings {name: repo-server, secret: {secretName: repo-server, items: [{key: settings.py, path: settings.py}]}}
            - &key
              name: repo-db-fields-encryption
              secret: {secretName: repo-db-fields-encryption, items: [{key: database_fields.symmetric.key, path: database_fields.symmetric.key}]}
            - &files {name: file-storage, persistentVolumeClaim: {claimName: repo-file-storage}}
          initContainers:
            - &container
              name: init-container
              image: *image
              command: [as-go-words-it]
              securityContext: *restricted
              env: [&host {name: POSTGRES_SERVICE_HOST, value: repo-database-svc}, &port {name: POSTGRES_SERVICE_PORT, value: "5432"}]
              volumeMounts:
                - &at-settings {name: repo-server, mountPath: /etc/pulp/settings.py, subPath: settings.py, readOnly: true}
                - &at-key
                  {name: repo-db-fields-encryption, mountPath: /etc/pulp/keys/database_fields.symmetric.key, subPath: database_fields.symmetric.key, readOnly: true}
                - &at-files {name: file-storage, mountPath: /var/lib/pulp}
          containers:
            - <<: *container
              name: content
              ports: [{containerPort: 24816}]
              env:
                - &timeout {name: PULP_GUNICORN_TIMEOUT, value: "90"}
                - {name: PULP_CONTENT_WORKERS, value: "2"}
                - {name: PULP_GUNICORN_ACCESS_LOGFORMAT, value: '%a %t "%r" %s %b "%{Referer}i" "%{User-Agent}i"'}
                - *host
                - *port
              readinessProbe:
                <<: &timings {initialDelaySeconds: 3, timeoutSeconds: 10, failureThreshold: 1}
                exec: {command: [/usr/bin/readyz.py, /pulp/content/]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      <<: *owned
      name: repo-worker
      labels: &worker
        {<<: *common, app: pulp-worker, app.kubernetes.io/component: worker, app.kubernetes.io/name: pulp-worker, app.kubernetes.io/instance: pulp-worker-repo}
    spec:
      selector: {matchLabels: *worker}
      template:
        metadata: {labels: *worker}
        spec:
          <<: *pod
          volumes: [*settings, *key, {name: repo-ansible-tmp, emptyDir: {}}, *files]
          containers:
            - <<: *container
              name: worker
              volumeMounts: [*at-settings, *at-key, {name: repo-ansible-tmp, mountPath: /.ansible/tmp}, *at-files]
              readinessProbe: {<<: *timings, exec: {command: [/usr/bin/wait_on_postgres.py]}}

  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      <<: *owned
      name: repo-api
      labels: &api
        {<<: *common, app: pulp-api, app.kubernetes.io/component: api, app.kubernetes.io/name: pulp-api, app.kubernetes.io/instance: pulp-api-repo}
    spec:
      selector: {matchLabels: *api}
      template:
        metadata: {labels: *api}
        spec:
          <<: *pod
          volumes:
            - *settings
            - *key
            - {name: repo-admin-password, secret: {secretName: repo-admin-password, items: [{key: password, path: admin-password}]}}
            - *files
            - name: repo-container-auth-certs
              secret:
                secretName: repo-container-auth
                items:
                  - {key: container_auth_public_key.pem, path: container_auth_public_key.pem}
                  - {key: container_auth_private_key.pem, path: container_auth_private_key.pem}
          containers:
            - <<: *container
              name: api
              ports: [{containerPort: 24817}]
              env:
                - *timeout
                - {name: PULP_API_WORKERS, value: "2"}
                - name: PULP_GUNICORN_ACCESS_LOGFORMAT
                  value: 'pulp [%({correlation-id}o)s]: %(h)s %(l)s %(u)s %(t)s "%(r)s" %(s)s %(b)s "%(f)s" "%(a)s"'
                - *host
                - *port
              volumeMounts:
                - *at-settings
                - *at-key
                - {name: repo-admin-password, mountPath: /etc/pulp/pulp-admin-password, subPath: admin-password, readOnly: true}
                - *at-files
                - {name: repo-container-auth-certs, mountPath: /etc/pulp/keys/container_auth_private_key.pem, subPath: container_auth_private_key.pem, readOnly: true}
                - {name: repo-container-auth-certs, mountPath: /etc/pulp/keys/container_auth_public_key.pem, subPath: container_auth_public_key.pem, readOnly: true}
              readinessProbe: {<<: *timings, exec: {command: [/usr/bin/readyz.py, /pulp/api/v3/status/]}}
              livenessProbe: {<<: *timings, httpGet: {path: /pulp/api/v3/status/, port: 24817}, periodSeconds: 20, failureThreshold: 10}

  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      <<: *owned
      name: repo-web
      labels: &web
        {<<: *common, app: pulp-web, app.kubernetes.io/component: web, app.kubernetes.io/name: pulp-web, app.kubernetes.io/instance: pulp-web-repo}
    spec:
      replicas: 0
      selector: {matchLabels: *web}
      template:
        metadata: {labels: *web}
        spec:
          serviceAccountName: repo
          securityContext: *as-pulp
          volumes: [{name: repo-nginx-conf, configMap: {name: repo-configmap, items: [{key: nginx.conf, path: nginx.conf}]}}]
          containers:
            - name: web
              image: quay.io/pulp/pulp-web:3.80
              securityContext: *restricted
              ports: [{containerPort: 8080}]
              env: [{name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
              volumeMounts: [{name: repo-nginx-conf, mountPath: /etc/nginx/nginx.conf, subPath: nginx.conf, readOnly: true}]
              readinessProbe: {<<: *timings, httpGet: {path: /pulp/api/v3/status/, port: 8080}, failureThreshold: 2}

  - apiVersion: v1
    kind: Service
    metadata: {<<: *owned, name: repo-database-svc, labels: *database}
    spec: {clusterIP: None, selector: *database, ports: [{port: 5432}]}
  - apiVersion: v1
    kind: Service
    metadata: {<<: *owned, name: repo-api-svc, labels: *api}
    spec: {selector: *api, ports: [{name: api-24817, port: 24817}]}
  - apiVersion: v1
    kind: Service
    metadata: {<<: *owned, name: repo-content-svc, labels: *content}
    spec: {selector: *content, ports: [{name: content-24816, port: 24816}]}
  - apiVersion: v1
    kind: Service
    metadata: {<<: *owned, name: repo-web-svc, labels: *web}
    spec: {selector: *web, ports: [{name: web-8080, port: 24880, targetPort: 8080}]}

  - apiVersion: batch/v1
    kind: Job
    metadata: {<<: *owned, name: repo-pulpcore-migration-x7k2p, labels: &migration {<<: *common, app.kubernetes.io/component: migration}}
    spec:
      template:
        metadata: {labels: *migration}
        spec: {restartPolicy: Never, volumes: [*settings, *key, *files], containers: [{<<: *container, name: migration}]}

steps:
  - start: operator
  - expect:
      Pulp pulp/repo:
        status:
          conditions: [{type: Pulp-Operator-Finished-Execution, status: "True", message: "*stays on*"}]
      Job pulp/*: 1
      Deployment pulp/repo-api: {spec: {template: {spec: {containers: [{command: [as-go-words-it]}]}}}}
      # Deleting the Pulp would no longer take these with it.
      Secret pulp/repo-postgres-configuration: {metadata: {ownerReferences: null}}
      PersistentVolumeClaim pulp/repo-file-storage: {metadata: {ownerReferences: null}}

  # The first real change brings our scripts, and leaves the database on its version.
  - patch:
      Pulp pulp/repo: {spec: {image_version: "3.81", image_web_version: "3.81"}}
  - expect:
      Pulp pulp/repo: {status: {conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]}}
      Deployment pulp/repo-api:
        spec: {template: {spec: {containers: [{image: "quay.io/pulp/pulp-minimal:3.81", command: [/bin/sh]}]}}}
      StatefulSet pulp/repo-database: {spec: {template: {spec: {containers: [{image: "docker.io/library/postgres:13"}]}}}}
