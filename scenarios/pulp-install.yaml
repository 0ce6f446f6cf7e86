title: Install Pulp with its own database and cache, then change the admin password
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
      cache: {enabled: true}
      web: {replicas: 1}
      ingress_type: nodeport
      nodeport_port: 30000

steps:
  - expect:
      Pulp pulp/repo:
        spec: {admin_password_secret: repo-admin-password}
        status:
          image: quay.io/pulp/pulp-minimal:3.80
          conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]
      Deployment pulp/*: 5
      StatefulSet pulp/repo-database: {status: {readyReplicas: 1}}
      Service pulp/repo-web-svc: {spec: {type: NodePort, ports: [{nodePort: 30000}]}}
      Job pulp/*: {status: {succeeded: 1}}
      # What guards the data has no owner, and so outlives the Pulp.
      Secret pulp/repo-db-fields-encryption: {metadata: {ownerReferences: null}}
      PersistentVolumeClaim pulp/*: {metadata: {ownerReferences: null}}

  # A Job applies it, and no pod restarts.
  - patch:
      Secret pulp/repo-admin-password: {stringData: {password: a better password}}
  - expect:
      Job pulp/repo-reset-admin-password-*: 2
      Pulp pulp/repo:
        status:
          last_deployment_update: null
          conditions: [{type: Pulp-Operator-Finished-Execution, status: "True"}]
