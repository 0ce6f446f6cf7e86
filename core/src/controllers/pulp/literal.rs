//! Manifest literals that share the fragments put into them, where `json!` would copy each twice.

use crate::model::{Json, Text};

/// A JSON object without its empty fields, as Go's `omitempty` leaves it.
macro_rules! fields {
    ($($name:tt: $value:expr),* $(,)?) => {
        $crate::controllers::pulp::literal::object(&mut [
            $(($name, $crate::controllers::pulp::literal::Literal::json(&$value))),*
        ])
    };
}

pub(super) fn object(fields: &mut [(&'static str, Json)]) -> Json {
    fields.sort_unstable_by_key(|(name, _)| *name);
    let filled = fields.iter_mut().filter(|(_, value)| !value.is_empty());
    filled.map(|(name, value)| (Text::new_static(name), std::mem::take(value))).collect()
}

/// The fields of both maps. Those of `top` win.
pub(super) fn overlaid(base: &Json, top: &Json) -> Json {
    base.fields().iter().chain(top.fields()).cloned().collect()
}

/// `value`, unless it is empty.
pub(super) fn or<'a>(value: &'a str, default: &'a str) -> &'a str {
    if value.is_empty() { default } else { value }
}

pub(super) trait Literal {
    fn json(&self) -> Json;
}

macro_rules! literals {
    ($($source:ty),+) => {$(
        impl Literal for $source {
            fn json(&self) -> Json {
                self.to_owned().into()
            }
        }
    )+};
}
literals!(Json, Text, bool, i32, i64);

impl Literal for str {
    fn json(&self) -> Json {
        self.into()
    }
}

impl Literal for String {
    fn json(&self) -> Json {
        self.as_str().into()
    }
}

impl<T: Literal + ?Sized> Literal for &T {
    fn json(&self) -> Json {
        T::json(self)
    }
}

impl<T: Literal> Literal for Option<T> {
    fn json(&self) -> Json {
        self.as_ref().map_or_default(T::json)
    }
}

impl<T: Literal> Literal for Vec<T> {
    fn json(&self) -> Json {
        self.iter().map(T::json).collect()
    }
}

impl<T: Literal, const N: usize> Literal for [T; N] {
    fn json(&self) -> Json {
        self.iter().map(T::json).collect()
    }
}
