title: A registry and its config are deleted before their request
controllers: [operands]
operator: {namespace: platform, variables: {WATCH_NAMESPACE: ""}}

objects:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: databases.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Database, plural: databases}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  # What the catalog offers. The simulated OLM installs from this.
  - apiVersion: packages.operators.coreos.com/v1
    kind: PackageManifest
    metadata: {name: postgres, namespace: platform}
    status:
      catalogSource: certified
      catalogSourceNamespace: platform
      channels:
        - name: v1
          currentCSV: postgres.v1.0.0
          currentCSVDesc:
            annotations:
              alm-examples: >-
                [{"apiVersion": "example.com/v1", "kind": "Database", "metadata": {"name": "shared"},
                  "spec": {"replicas": 1, "storage": "1Gi"}}]
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRegistry
    metadata: {name: common, namespace: platform}
    spec:
      operators: [{name: postgres, packageName: postgres, channel: v1, scope: public}]
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandConfig
    metadata: {name: common, namespace: platform}
    spec:
      services:
        - name: postgres
          spec: {database: {replicas: 3}}
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRequest
    metadata: {name: app, namespace: billing}
    spec:
      requests:
        - registry: common
          registryNamespace: platform
          operands: [{name: postgres}]

steps:
  - delete: [OperandRegistry platform/common, OperandConfig platform/common]
  - expect:
      OperandRequest billing/app:
        status:
          phase: Pending
          conditions: [{type: NotFound, status: "True", reason: Not found operandregistry}]
      Subscription platform/postgres: present
      Database platform/shared: present

  - delete: OperandRequest billing/app
  - expect:
      OperandRequest billing/app: absent
      Database platform/shared: absent
      ClusterServiceVersion */*: absent
      Subscription */*: absent
