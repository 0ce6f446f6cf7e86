---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pulps.repo-manager.pulpproject.org
spec:
  group: repo-manager.pulpproject.org
  names:
    kind: Pulp
    plural: pulps
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.image
      name: Image
      type: string
    - jsonPath: .status.conditions[?(@.type=="Pulp-Operator-Finished-Execution")].reason
      name: State
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              admin_password_job:
                properties:
                  container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              allowed_content_checksums:
                items:
                  type: string
                type: array
              api:
                description: How one component's pods run. Not every component's schema has every field.
                properties:
                  affinity:
                    x-kubernetes-preserve-unknown-fields: true
                  deployment_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  env_vars:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  gunicorn_access_logformat:
                    type: string
                  gunicorn_timeout:
                    type: integer
                  gunicorn_workers:
                    type: integer
                  hpa:
                    properties:
                      enabled:
                        type: boolean
                      max_replicas:
                        type: integer
                      min_replicas:
                        nullable: true
                        type: integer
                      target_cpu_utilization_percentage:
                        nullable: true
                        type: integer
                      target_memory_utilization_percentage:
                        nullable: true
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  init_container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  node_selector:
                    x-kubernetes-preserve-unknown-fields: true
                  pdb:
                    x-kubernetes-preserve-unknown-fields: true
                  pod_labels:
                    x-kubernetes-preserve-unknown-fields: true
                  readinessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  replicas:
                    nullable: true
                    type: integer
                  resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  service_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  strategy:
                    x-kubernetes-preserve-unknown-fields: true
                  tls_termination_mechanism:
                    type: string
                  tolerations:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topology_spread_constraints:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              cache:
                description: How one component's pods run. Not every component's schema has every field.
                properties:
                  affinity:
                    x-kubernetes-preserve-unknown-fields: true
                  deployment_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  enabled:
                    nullable: true
                    type: boolean
                  env_vars:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  external_cache_secret:
                    type: string
                  gunicorn_access_logformat:
                    type: string
                  gunicorn_timeout:
                    type: integer
                  gunicorn_workers:
                    type: integer
                  hpa:
                    properties:
                      enabled:
                        type: boolean
                      max_replicas:
                        type: integer
                      min_replicas:
                        nullable: true
                        type: integer
                      target_cpu_utilization_percentage:
                        nullable: true
                        type: integer
                      target_memory_utilization_percentage:
                        nullable: true
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  init_container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  node_selector:
                    x-kubernetes-preserve-unknown-fields: true
                  pdb:
                    x-kubernetes-preserve-unknown-fields: true
                  pod_labels:
                    x-kubernetes-preserve-unknown-fields: true
                  pvc:
                    type: string
                  readinessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  redis_image:
                    type: string
                  redis_port:
                    type: integer
                  redis_resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  redis_storage_class:
                    type: string
                  replicas:
                    nullable: true
                    type: integer
                  resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  service_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  strategy:
                    x-kubernetes-preserve-unknown-fields: true
                  tls_termination_mechanism:
                    type: string
                  tolerations:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topology_spread_constraints:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              container_auth_private_key_name:
                type: string
              container_auth_public_key_name:
                type: string
              content:
                description: How one component's pods run. Not every component's schema has every field.
                properties:
                  affinity:
                    x-kubernetes-preserve-unknown-fields: true
                  deployment_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  env_vars:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  gunicorn_access_logformat:
                    type: string
                  gunicorn_timeout:
                    type: integer
                  gunicorn_workers:
                    type: integer
                  hpa:
                    properties:
                      enabled:
                        type: boolean
                      max_replicas:
                        type: integer
                      min_replicas:
                        nullable: true
                        type: integer
                      target_cpu_utilization_percentage:
                        nullable: true
                        type: integer
                      target_memory_utilization_percentage:
                        nullable: true
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  init_container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  node_selector:
                    x-kubernetes-preserve-unknown-fields: true
                  pdb:
                    x-kubernetes-preserve-unknown-fields: true
                  pod_labels:
                    x-kubernetes-preserve-unknown-fields: true
                  readinessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  replicas:
                    nullable: true
                    type: integer
                  resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  service_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  strategy:
                    x-kubernetes-preserve-unknown-fields: true
                  tls_termination_mechanism:
                    type: string
                  tolerations:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topology_spread_constraints:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              custom_pulp_settings:
                type: string
              database:
                description: How one component's pods run. Not every component's schema has every field.
                properties:
                  affinity:
                    x-kubernetes-preserve-unknown-fields: true
                  deployment_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  env_vars:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  external_db_secret:
                    type: string
                  gunicorn_access_logformat:
                    type: string
                  gunicorn_timeout:
                    type: integer
                  gunicorn_workers:
                    type: integer
                  hpa:
                    properties:
                      enabled:
                        type: boolean
                      max_replicas:
                        type: integer
                      min_replicas:
                        nullable: true
                        type: integer
                      target_cpu_utilization_percentage:
                        nullable: true
                        type: integer
                      target_memory_utilization_percentage:
                        nullable: true
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  init_container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  node_selector:
                    x-kubernetes-preserve-unknown-fields: true
                  pdb:
                    x-kubernetes-preserve-unknown-fields: true
                  pod_labels:
                    x-kubernetes-preserve-unknown-fields: true
                  postgres_data_path:
                    type: string
                  postgres_extra_args:
                    items:
                      type: string
                    type: array
                  postgres_host_auth_method:
                    type: string
                  postgres_image:
                    type: string
                  postgres_initdb_args:
                    type: string
                  postgres_port:
                    type: integer
                  postgres_resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  postgres_ssl_mode:
                    type: string
                  postgres_storage_class:
                    nullable: true
                    type: string
                  postgres_storage_requirements:
                    type: string
                  pvc:
                    type: string
                  readinessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  replicas:
                    nullable: true
                    type: integer
                  resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  service_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  strategy:
                    x-kubernetes-preserve-unknown-fields: true
                  tls_termination_mechanism:
                    type: string
                  tolerations:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topology_spread_constraints:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              deploy_ee_defaults:
                type: boolean
              disable_migrations:
                type: boolean
              ee_defaults:
                type: string
              enable_debugging:
                type: boolean
              file_storage_access_mode:
                type: string
              file_storage_size:
                type: string
              file_storage_storage_class:
                type: string
              haproxy_timeout:
                type: string
              hide_guarded_distributions:
                type: boolean
              image:
                type: string
              image_pull_policy:
                type: string
              image_pull_secrets:
                items:
                  type: string
                type: array
              image_version:
                type: string
              image_web:
                type: string
              image_web_version:
                type: string
              ingress_annotations:
                x-kubernetes-preserve-unknown-fields: true
              ingress_class_name:
                type: string
              ingress_host:
                type: string
              ingress_tls_secret:
                type: string
              ingress_type:
                type: string
              inhibit_version_constraint:
                type: boolean
              ipv6_disabled:
                type: boolean
              is_nginx_ingress:
                type: boolean
              ldap:
                properties:
                  ca:
                    type: string
                  config:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              loadbalancer_port:
                type: integer
              loadbalancer_protocol:
                type: string
              migration_job:
                properties:
                  container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              mount_trusted_ca:
                type: boolean
              mount_trusted_ca_configmap_key:
                type: string
              nginx_client_max_body_size:
                type: string
              nginx_proxy_body_size:
                type: string
              nginx_proxy_connect_timeout:
                type: string
              nginx_proxy_read_timeout:
                type: string
              nginx_proxy_send_timeout:
                type: string
              nodeport_port:
                type: integer
              object_storage_azure_secret:
                type: string
              object_storage_gcs_secret:
                type: string
              object_storage_s3_secret:
                type: string
              pulp_settings:
                x-kubernetes-preserve-unknown-fields: true
              pvc:
                type: string
              redirect_to_object_storage:
                type: boolean
              route_annotations:
                x-kubernetes-preserve-unknown-fields: true
              route_host:
                type: string
              route_labels:
                x-kubernetes-preserve-unknown-fields: true
              route_tls_secret:
                type: string
              sa_annotations:
                x-kubernetes-preserve-unknown-fields: true
              sa_labels:
                x-kubernetes-preserve-unknown-fields: true
              signing_job:
                properties:
                  container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              signing_scripts:
                type: string
              signing_secret:
                type: string
              sso_secret:
                type: string
              telemetry:
                properties:
                  enabled:
                    type: boolean
                  exporter_otlp_protocol:
                    type: string
                  otel_collector_image:
                    type: string
                  otel_collector_image_version:
                    type: string
                  resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              web:
                description: How one component's pods run. Not every component's schema has every field.
                properties:
                  affinity:
                    x-kubernetes-preserve-unknown-fields: true
                  deployment_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  env_vars:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  gunicorn_access_logformat:
                    type: string
                  gunicorn_timeout:
                    type: integer
                  gunicorn_workers:
                    type: integer
                  hpa:
                    properties:
                      enabled:
                        type: boolean
                      max_replicas:
                        type: integer
                      min_replicas:
                        nullable: true
                        type: integer
                      target_cpu_utilization_percentage:
                        nullable: true
                        type: integer
                      target_memory_utilization_percentage:
                        nullable: true
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  init_container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  node_selector:
                    x-kubernetes-preserve-unknown-fields: true
                  pdb:
                    x-kubernetes-preserve-unknown-fields: true
                  pod_labels:
                    x-kubernetes-preserve-unknown-fields: true
                  readinessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  replicas:
                    nullable: true
                    type: integer
                  resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  service_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  strategy:
                    x-kubernetes-preserve-unknown-fields: true
                  tls_termination_mechanism:
                    type: string
                  tolerations:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topology_spread_constraints:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              worker:
                description: How one component's pods run. Not every component's schema has every field.
                properties:
                  affinity:
                    x-kubernetes-preserve-unknown-fields: true
                  deployment_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  env_vars:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  gunicorn_access_logformat:
                    type: string
                  gunicorn_timeout:
                    type: integer
                  gunicorn_workers:
                    type: integer
                  hpa:
                    properties:
                      enabled:
                        type: boolean
                      max_replicas:
                        type: integer
                      min_replicas:
                        nullable: true
                        type: integer
                      target_cpu_utilization_percentage:
                        nullable: true
                        type: integer
                      target_memory_utilization_percentage:
                        nullable: true
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  init_container:
                    properties:
                      env_vars:
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      image:
                        type: string
                      resource_requirements:
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  node_selector:
                    x-kubernetes-preserve-unknown-fields: true
                  pdb:
                    x-kubernetes-preserve-unknown-fields: true
                  pod_labels:
                    x-kubernetes-preserve-unknown-fields: true
                  readinessProbe:
                    x-kubernetes-preserve-unknown-fields: true
                  replicas:
                    nullable: true
                    type: integer
                  resource_requirements:
                    x-kubernetes-preserve-unknown-fields: true
                  service_annotations:
                    x-kubernetes-preserve-unknown-fields: true
                  strategy:
                    x-kubernetes-preserve-unknown-fields: true
                  tls_termination_mechanism:
                    type: string
                  tolerations:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topology_spread_constraints:
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
