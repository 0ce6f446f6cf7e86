# Set RELEASE_VERSION in the Deployment: the pods do not start without it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - operator.yaml
  # Add crds.yaml where the Go operator's CRDs are not installed.
