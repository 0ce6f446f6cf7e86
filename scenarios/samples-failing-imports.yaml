title: Imports fail for half an hour, and recover
controllers: [samples]
operator: {release: 4.22.0, content: content/4.22}
broken: [quay.io]

steps:
  - wait: 30m
  - expect:
      ConfigMap openshift-cluster-samples-operator/nodejs: {data: {"22": "*does not answer*"}}
      ClusterOperator openshift-samples:
        status:
          versions: [{name: operator, version: 4.22.0}]
          conditions:
            - {type: Degraded, status: "False"}
            - {type: Progressing, status: "False", reason: FailedImageImports}

  # OpenShift never retries a failed import. The operator does, every ten minutes.
  - fix: quay.io
  - wait: 11m
  - expect:
      ConfigMap openshift-cluster-samples-operator/nodejs: absent
      Config cluster: {status: {conditions: [{type: ImportImageErrorsExist, status: "False"}]}}
