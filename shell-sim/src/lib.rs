//! Rehearses what the evenkeel operator will do, offline.
