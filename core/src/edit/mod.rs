//! What every controller does alike.

mod condition;
mod confirm;
mod finalizer;
mod owner;
mod shape;

pub use condition::{Condition, ConditionStyle, Truth};
pub use confirm::confirm;
pub use finalizer::{add_finalizer, retain_finalizers};
pub use owner::{controller_reference, owner_reference, remove_owner};
pub use shape::{FIELDS_ANNOTATION, conform, ensure, holds, pruning};
