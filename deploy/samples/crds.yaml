---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configs.samples.operator.openshift.io
spec:
  group: samples.operator.openshift.io
  names:
    kind: Config
    plural: configs
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.managementState
      name: State
      type: string
    - jsonPath: .status.version
      name: Version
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
              architectures:
                items:
                  type: string
                type: array
              managementState:
                enum:
                - ""
                - Managed
                - Force
                - Unmanaged
                - Removed
                type: string
              samplesRegistry:
                type: string
              skippedImagestreams:
                items:
                  type: string
                type: array
              skippedTemplates:
                items:
                  type: string
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: The last settings that were applied in full.
            properties:
              architectures:
                items:
                  type: string
                type: array
              managementState:
                enum:
                - ""
                - Managed
                - Force
                - Unmanaged
                - Removed
                type: string
              samplesRegistry:
                type: string
              skippedImagestreams:
                items:
                  type: string
                type: array
              skippedTemplates:
                items:
                  type: string
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
