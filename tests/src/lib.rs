//! Tests and benchmarks of evenkeel, and the real control plane they run on.
