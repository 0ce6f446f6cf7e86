title: Serve $size requests for one operator, then release them
controllers: [operands]
operator: {namespace: platform, variables: {WATCH_NAMESPACE: "", OPERATOR_NAMESPACE: platform}}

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
              alm-examples: '[{"apiVersion": "example.com/v1", "kind": "Database", "metadata": {"name": "shared"}, "spec": {}}]'
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRegistry
    metadata: {name: common, namespace: platform}
    spec:
      operators:
        - name: postgres
          packageName: postgres
          channel: v1
          scope: public
          sourceName: certified
          sourceNamespace: platform
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandConfig
    metadata: {name: common, namespace: platform}
    spec:
      services: [{name: postgres, spec: {database: {replicas: 3}}}]
  - {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: platform}, stringData: {password: correct-horse}}
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandBindInfo
    metadata: {name: postgres, namespace: platform}
    spec: {operand: postgres, registry: common, bindings: {public: {secret: login}}}
  - copies: $size
    of:
      apiVersion: operator.ibm.com/v1alpha1
      kind: OperandRequest
      metadata: {name: app, namespace: team-$n}
      spec:
        requests: [{registry: common, registryNamespace: platform, operands: [{name: postgres}]}]

steps:
  - expect:
      OperandRequest team-*/app: {status: {phase: Running}}
      Secret team-*/postgres-login: $size
  - delete: OperandRequest team-*/app
  - expect:
      OperandRequest team-*/app: absent
      Subscription platform/*: absent
