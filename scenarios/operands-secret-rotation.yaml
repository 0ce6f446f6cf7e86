title: A rotated password reaches a team and restarts its workload, and a private one stays home
controllers: [operands]
operator: {namespace: platform, variables: {WATCH_NAMESPACE: ""}}

objects:
  # What the catalog offers. The simulated OLM installs from this.
  - apiVersion: packages.operators.coreos.com/v1
    kind: PackageManifest
    metadata: {name: postgres, namespace: platform}
    status:
      catalogSource: certified
      catalogSourceNamespace: platform
      channels:
        - {name: v1}
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRegistry
    metadata: {name: common, namespace: platform}
    spec:
      operators: [{name: postgres, packageName: postgres, channel: v1, scope: public}]
  - apiVersion: v1
    kind: Secret
    metadata: {name: login, namespace: platform}
    data: {password: Zmlyc3QtcGFzc3dvcmQ=}
  - apiVersion: v1
    kind: Secret
    metadata: {name: admin, namespace: platform}
    data: {password: YWRtaW4tcGFzc3dvcmQ=}
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandBindInfo
    metadata: {name: postgres, namespace: platform}
    spec:
      operand: postgres
      registry: common
      bindings: {public: {secret: login}, private: {secret: admin}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: billing
      labels: {operator.ibm.com/bindinfoRefresh: enabled}
      annotations: {bindinfoRefresh/secret: postgres-login}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: web, image: web}]}
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRequest
    metadata: {name: app, namespace: billing}
    spec:
      requests:
        - registry: common
          registryNamespace: platform
          operands: [{name: postgres, bindings: {private: {secret: admin}}}]

steps:
  - expect:
      Secret billing/*: 1
      Secret billing/postgres-login: {data: {password: Zmlyc3QtcGFzc3dvcmQ=}}
      Deployment billing/web: {metadata: {generation: 1}}

  - patch:
      Secret platform/login: {data: {password: c2Vjb25kLXBhc3N3b3Jk}}
  - expect:
      Secret billing/postgres-login: {data: {password: c2Vjb25kLXBhc3N3b3Jk}}
      Deployment billing/web:
        metadata: {generation: 2}
        spec: {template: {metadata: {annotations: {bindinfo/restartTime: "*.*"}}}}
      OperandBindInfo platform/postgres: {status: {phase: Completed, requestNamespaces: [billing]}}

  - delete: OperandBindInfo platform/postgres
  - expect:
      Secret billing/*: absent
      Secret platform/*: 2
