title: Move Pulp from a node port to an nginx Ingress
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
      web: {replicas: 1}
      ingress_type: nodeport

steps:
  - expect:
      Service pulp/repo-web-svc: {spec: {type: NodePort}}

  - patch:
      Pulp pulp/repo:
        spec: {ingress_type: ingress, ingress_class_name: nginx, ingress_host: pulp.example, is_nginx_ingress: true}
  - expect:
      # /v2/ is a plugin's path, which a content pod was asked for.
      Ingress pulp/repo:
        spec: {rules: [{host: pulp.example, http: {paths: [{path: /pulp/content/}, {path: /v2/}]}}]}
      Deployment pulp/repo-web: absent
      Service pulp/repo-web-svc: absent
      Pulp pulp/repo:
        status:
          ingress_type: ingress
          conditions:
            - {type: Pulp-Operator-Finished-Execution, status: "True"}
            - {type: Pulp-Ingress-Ready, status: "True"}
