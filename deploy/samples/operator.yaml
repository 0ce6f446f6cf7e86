---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/enforce: restricted
  name: evenkeel-samples
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: evenkeel
  namespace: evenkeel-samples
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: evenkeel-samples
rules:
- apiGroups:
  - config.openshift.io
  resources:
  - clusteroperators
  verbs:
  - create
- apiGroups:
  - config.openshift.io
  resourceNames:
  - openshift-samples
  resources:
  - clusteroperators
  verbs:
  - list
  - watch
- apiGroups:
  - config.openshift.io
  resourceNames:
  - openshift-samples
  resources:
  - clusteroperators/status
  verbs:
  - patch
- apiGroups:
  - config.openshift.io
  resourceNames:
  - cluster
  resources:
  - images
  verbs:
  - list
  - watch
- apiGroups:
  - config.openshift.io
  resourceNames:
  - cluster
  resources:
  - proxies
  verbs:
  - get
- apiGroups:
  - samples.operator.openshift.io
  resources:
  - configs
  verbs:
  - create
- apiGroups:
  - samples.operator.openshift.io
  resourceNames:
  - cluster
  resources:
  - configs
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - samples.operator.openshift.io
  resourceNames:
  - cluster
  resources:
  - configs/status
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: evenkeel-samples
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: evenkeel-samples
subjects:
- kind: ServiceAccount
  name: evenkeel
  namespace: evenkeel-samples
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evenkeel-samples
  namespace: evenkeel-samples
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
  - evenkeel-samples
  resources:
  - leases
  verbs:
  - get
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evenkeel-samples
  namespace: evenkeel-samples
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: evenkeel-samples
subjects:
- kind: ServiceAccount
  name: evenkeel
  namespace: evenkeel-samples
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evenkeel-samples
  namespace: openshift
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - image.openshift.io
  resources:
  - imagestreamimports
  verbs:
  - create
- apiGroups:
  - image.openshift.io
  resources:
  - imagestreams
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - template.openshift.io
  resources:
  - templates
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evenkeel-samples
  namespace: openshift
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: evenkeel-samples
subjects:
- kind: ServiceAccount
  name: evenkeel
  namespace: evenkeel-samples
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evenkeel-samples
  namespace: openshift-cluster-samples-operator
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evenkeel-samples
  namespace: openshift-cluster-samples-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: evenkeel-samples
subjects:
- kind: ServiceAccount
  name: evenkeel
  namespace: evenkeel-samples
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evenkeel-samples
  namespace: openshift-config
rules:
- apiGroups:
  - ""
  resourceNames:
  - pull-secret
  resources:
  - secrets
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evenkeel-samples
  namespace: openshift-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: evenkeel-samples
subjects:
- kind: ServiceAccount
  name: evenkeel
  namespace: evenkeel-samples
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: evenkeel
  name: evenkeel
  namespace: evenkeel-samples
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
        - --controllers=samples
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
