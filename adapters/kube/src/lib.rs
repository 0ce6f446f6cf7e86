//! Drives the evenkeel engine against a real Kubernetes API server.
