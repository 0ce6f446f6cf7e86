---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/enforce: restricted
  name: evenkeel-operands
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: evenkeel
  namespace: evenkeel-operands
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: evenkeel-operands
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps/finalizers
  verbs:
  - update
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - secrets/finalizers
  verbs:
  - update
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandbindinfos
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandbindinfos/finalizers
  verbs:
  - update
- apiGroups:
  - operator.ibm.com
  resources:
  - operandbindinfos/status
  verbs:
  - patch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandconfigs
  verbs:
  - list
  - watch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandconfigs/finalizers
  verbs:
  - update
- apiGroups:
  - operator.ibm.com
  resources:
  - operandconfigs/status
  verbs:
  - patch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandregistries
  verbs:
  - list
  - watch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandregistries/finalizers
  verbs:
  - update
- apiGroups:
  - operator.ibm.com
  resources:
  - operandregistries/status
  verbs:
  - patch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandrequests
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandrequests/finalizers
  verbs:
  - update
- apiGroups:
  - operator.ibm.com
  resources:
  - operandrequests/status
  verbs:
  - patch
- apiGroups:
  - operators.coreos.com
  resources:
  - catalogsources
  verbs:
  - list
  - watch
- apiGroups:
  - operators.coreos.com
  resources:
  - clusterserviceversions
  verbs:
  - delete
  - list
  - watch
- apiGroups:
  - operators.coreos.com
  resources:
  - installplans
  verbs:
  - list
  - watch
- apiGroups:
  - operators.coreos.com
  resources:
  - operatorgroups
  verbs:
  - create
  - list
  - watch
- apiGroups:
  - operators.coreos.com
  resources:
  - subscriptions
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - packages.operators.coreos.com
  resources:
  - packagemanifests
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: evenkeel-operands
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: evenkeel-operands
subjects:
- kind: ServiceAccount
  name: evenkeel
  namespace: evenkeel-operands
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evenkeel-operands
  namespace: evenkeel-operands
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - ab89bbb1.ibm.com
  resources:
  - leases
  verbs:
  - get
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evenkeel-operands
  namespace: evenkeel-operands
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: evenkeel-operands
subjects:
- kind: ServiceAccount
  name: evenkeel
  namespace: evenkeel-operands
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: evenkeel
  name: evenkeel
  namespace: evenkeel-operands
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: evenkeel
  strategy:
    type: Recreate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: evenkeel
    spec:
      containers:
      - args:
        - run
        - --controllers=operands
        - --listen=:8080
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: WATCH_NAMESPACE
          value: ""
        - name: RELEASE_VERSION
          value: ""
        image: evenkeel:0.1.0
        livenessProbe:
          httpGet:
            path: /healthz
            port: http
          timeoutSeconds: 5
        name: operator
        ports:
        - containerPort: 8080
          name: http
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: evenkeel
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: evenkeel
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
