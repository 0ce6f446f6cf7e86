# Splits a search between pods. Each takes its range of seeds from JOB_COMPLETION_INDEX, and one that finds a failure
# tells it in its log and fails. To get the file for `evenkeel replay`, run the same command with `--shard INDEX`.
apiVersion: batch/v1
kind: Job
metadata:
  name: evenkeel-explore
spec:
  completionMode: Indexed
  completions: 20
  parallelism: 5
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: explore
          image: evenkeel:0.1.0
          # For a scenario of your own, mount it from a ConfigMap and give its path.
          command: [evenkeel, explore, works-detach, --runs, "50000", --save, /failures]
          resources: {requests: {cpu: "2", memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: failures, mountPath: /failures}]
      volumes: [{name: failures, emptyDir: {}}]
