title: Upgrade the samples from 4.21 to 4.22
controllers: [samples]
operator: {release: 4.21.0, content: content/4.21}

steps:
  - patch:
      ImageStream openshift/ruby: {metadata: {labels: {team: storefront}}}

  - restart: {release: 4.22.0, content: content/4.22}

  - expect:
      # Builds may still use 3.1, so its tag stays, as does the admin's label.
      ImageStream openshift/ruby:
        metadata: {labels: {team: storefront}}
        spec: {tags: [{name: "3.1"}, {name: "3.3"}, {name: "3.4"}]}
      ImageStream openshift/nodejs: present
      # No longer shipped, and left as it was.
      ImageStream openshift/perl:
        metadata: {annotations: {samples.operator.openshift.io/version: 4.21.0}}
      ClusterOperator openshift-samples:
        status:
          versions: [{name: operator, version: 4.22.0}]
          conditions: [{type: Progressing, status: "False"}, {type: Degraded, status: "False"}]
