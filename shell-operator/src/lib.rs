//! The evenkeel operator that runs in a cluster.
