---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operandrequests.operator.ibm.com
spec:
  group: operator.ibm.com
  names:
    kind: OperandRequest
    plural: operandrequests
    shortNames:
    - opreq
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Created At
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.services[*].operatorName
      name: Service
      priority: 1
      type: string
    - jsonPath: .status.services[*].status
      name: S_Status
      priority: 1
      type: string
    - jsonPath: .status.services[*].resources[-1].objectName
      name: Obj_Name
      priority: 1
      type: string
    - jsonPath: .status.services[*].resources[-1].status
      name: Obj_Status
      priority: 1
      type: string
    - jsonPath: .status.conditions[-1].lastTransitionTime
      name: Last_Transition
      priority: 1
      type: string
    - jsonPath: .status.conditions[-1].status
      name: L_Status
      priority: 1
      type: string
    - jsonPath: .status.conditions[-1].reason
      name: Reason
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            nullable: true
            properties:
              requests:
                description: What is wanted, by registry.
                items:
                  properties:
                    operands:
                      items:
                        properties:
                          apiVersion:
                            nullable: true
                            type: string
                          bindings:
                            additionalProperties:
                              properties:
                                configmap:
                                  nullable: true
                                  type: string
                                secret:
                                  nullable: true
                                  type: string
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            description: The names to give to copies, under the keys of an OperandBindInfo.
                            nullable: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          instanceName:
                            description: The name of that object.
                            nullable: true
                            type: string
                          kind:
                            description: With a kind, the request gets an object of its own in place of the shared ones.
                            nullable: true
                            type: string
                          name:
                            description: The name of an entry in the registry.
                            type: string
                          spec:
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                            description: The spec of that object.
                            nullable: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - name
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    registry:
                      description: The name of an OperandRegistry.
                      type: string
                    registryNamespace:
                      description: Where that registry is. The default is the request's namespace.
                      nullable: true
                      type: string
                  required:
                  - registry
                  - operands
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            required:
            - requests
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            nullable: true
            properties:
              phase:
                description: How far the operator has come with it.
                nullable: true
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operandregistries.operator.ibm.com
spec:
  group: operator.ibm.com
  names:
    kind: OperandRegistry
    plural: operandregistries
    shortNames:
    - opreg
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Created At
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            nullable: true
            properties:
              operators:
                description: The operators that can be requested.
                items:
                  properties:
                    channel:
                      type: string
                    configName:
                      description: The service in the OperandConfig, if it is not named like the entry.
                      nullable: true
                      type: string
                    fallbackChannels:
                      description: The channels that will do if that one is not offered.
                      items:
                        type: string
                      nullable: true
                      type: array
                    installMode:
                      description: One of namespace (the default), cluster and no-op.
                      nullable: true
                      type: string
                    installPlanApproval:
                      description: Automatic (the default) or Manual.
                      nullable: true
                      type: string
                    name:
                      description: What requests call it.
                      type: string
                    namespace:
                      description: Where to install it. The default is the registry's namespace.
                      nullable: true
                      type: string
                    packageName:
                      description: What the catalogs call it.
                      type: string
                    scope:
                      description: Whether other namespaces may request it. The default is private.
                      enum:
                      - public
                      - private
                      - null
                      nullable: true
                      type: string
                    sourceName:
                      description: The catalog. Without one, the best that offers the channel is taken.
                      nullable: true
                      type: string
                    sourceNamespace:
                      nullable: true
                      type: string
                    startingCSV:
                      nullable: true
                      type: string
                    subscriptionConfig:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: Becomes the Subscription's spec.config.
                      nullable: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    targetNamespaces:
                      description: What a new OperatorGroup serves.
                      items:
                        type: string
                      nullable: true
                      type: array
                  required:
                  - name
                  - packageName
                  - channel
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                nullable: true
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            nullable: true
            properties:
              phase:
                description: How far the operator has come with it.
                nullable: true
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operandconfigs.operator.ibm.com
spec:
  group: operator.ibm.com
  names:
    kind: OperandConfig
    plural: operandconfigs
    shortNames:
    - opcon
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Created At
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            nullable: true
            properties:
              services:
                description: What to make once an operator of the registry with the same name is installed.
                items:
                  properties:
                    name:
                      type: string
                    resources:
                      description: Further objects, which are made first.
                      items:
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            nullable: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          apiVersion:
                            type: string
                          data:
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                            description: The object's top-level fields.
                            nullable: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          force:
                            description: If false, an object that exists is left alone.
                            nullable: true
                            type: boolean
                          kind:
                            type: string
                          labels:
                            additionalProperties:
                              type: string
                            nullable: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            type: string
                          namespace:
                            description: The default is the config's.
                            nullable: true
                            type: string
                          ownerReferences:
                            items:
                              properties:
                                apiVersion:
                                  type: string
                                controller:
                                  nullable: true
                                  type: boolean
                                kind:
                                  type: string
                                name:
                                  type: string
                              required:
                              - apiVersion
                              - kind
                              - name
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                            type: array
                        required:
                        - name
                        - kind
                        - apiVersion
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                      type: array
                    spec:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: By kind, what to lay over the spec of the operator's examples.
                      nullable: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                nullable: true
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            nullable: true
            properties:
              phase:
                description: How far the operator has come with it.
                nullable: true
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operandbindinfos.operator.ibm.com
spec:
  group: operator.ibm.com
  names:
    kind: OperandBindInfo
    plural: operandbindinfos
    shortNames:
    - opbi
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Created At
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            nullable: true
            properties:
              bindings:
                additionalProperties:
                  properties:
                    configmap:
                      nullable: true
                      type: string
                    secret:
                      nullable: true
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                description: What to copy, under keys that start with public, protected or private.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              operand:
                description: The entry whose requests get copies.
                type: string
              registry:
                type: string
              registryNamespace:
                description: The default is this object's namespace.
                nullable: true
                type: string
            required:
            - operand
            - registry
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            nullable: true
            properties:
              phase:
                description: How far the operator has come with it.
                nullable: true
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
