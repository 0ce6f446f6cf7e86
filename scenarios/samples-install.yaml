title: Install the samples, skip one, and remove the rest
controllers: [samples]
operator: {release: 4.21.0, content: content/4.21}

steps:
  - expect:
      ImageStream openshift/*: 2
      Template openshift/ruby-hello: present
      ClusterOperator openshift-samples:
        status:
          versions: [{name: operator, version: 4.21.0}]
          conditions: [{type: Available, status: "True"}, {type: Progressing, status: "False"}]

  # A deleted sample comes back.
  - delete: ImageStream openshift/ruby
  - expect:
      ImageStream openshift/ruby: present

  # A skipped one is the admin's from then on, and outlives the removal.
  - patch:
      Config cluster: {spec: {skippedImagestreams: [perl]}}
  - patch:
      Config cluster: {spec: {managementState: Removed}}
  - expect:
      ImageStream openshift/perl: {metadata: {labels: {samples.operator.openshift.io/managed: "false"}}}
      ImageStream openshift/ruby: absent
      Template openshift/*: 0
      Config cluster: {status: {managementState: Removed}}
