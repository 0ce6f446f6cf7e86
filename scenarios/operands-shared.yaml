title: Two teams share one operator, which goes with the last of them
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
          resources:
            - {apiVersion: v1, kind: ConfigMap, name: tuning, data: {data: {connections: "200"}}}
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRequest
    metadata: {name: app, namespace: billing}
    spec:
      requests:
        - registry: common
          registryNamespace: platform
          operands: [{name: postgres}]
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRequest
    metadata: {name: app, namespace: search}
    spec:
      requests:
        - registry: common
          registryNamespace: platform
          operands: [{name: postgres, apiVersion: example.com/v1, kind: Database, instanceName: index}]

steps:
  - expect:
      OperandRequest */app: {status: {phase: Running}}
      Subscription platform/*: 1
      Database platform/shared: {spec: {replicas: 3, storage: 1Gi}}
      Database search/index: present
      ConfigMap platform/tuning: {data: {connections: "200"}}

  - delete: OperandRequest search/app
  - expect:
      OperandRequest search/app: absent
      Database search/index: absent
      Database platform/shared: present
      ClusterServiceVersion platform/postgres.v1.0.0: present

  - delete: OperandRequest billing/app
  - expect:
      OperandRequest */*: absent
      Database */*: absent
      ConfigMap platform/tuning: absent
      ClusterServiceVersion */*: absent
      Subscription */*: absent
      OperandRegistry platform/common: {status: {phase: Ready for Deployment}}
