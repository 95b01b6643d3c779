//! The tables of each kind of file. A definition of the core's brings its own keys, through
//! [`KeysOf`](super::schema::KeysOf): here are only those that belong to files.

#![expect(dead_code, reason = "a key that names something is read from its node, which can point at a mistake")]

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;

/// In a macro, because `schemars` can parse a range only if some other crate turns on all of `syn`.
macro_rules! within {
    ($range:expr) => {
        crate::authored::schema::Within($range)
    };
}

/// Declares tables for `serde` and `schemars`. A key that is no `Option` is required, `in` gives the
/// range of its numbers, and `..` brings in another table's keys.
macro_rules! tables {
    ($($(#[$all:meta])* $table:ident as $name:literal {
        $($(#[$attribute:meta])+ $key:ident: $type:ty $(, in $range:expr)?;)*
        $(..$group:ident: $group_type:ty;)*
    })*) => {$(
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[schemars(title = $name)]
        $(#[$all])*
        pub(in crate::authored) struct $table {
            $($(#[$attribute])+ $(#[schemars(transform = within!($range))])? pub $key: $type,)*
            $(#[serde(flatten)] pub $group: $group_type,)*
        }
    )*};
}

/// Declares the names that a key may choose from.
macro_rules! choices {
    ($($name:ident { $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy, PartialEq, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        #[schemars(inline)]
        pub(in crate::authored) enum $name { $($variant),* }
    )*};
}

pub(super) mod effect;
#[cfg(feature = "scenes")]
pub(super) mod scene;
pub(super) mod substance;
pub(super) mod track;

/// The newest version of these files.
pub(super) const VERSION: u32 = 1;
const VERSIONS: RangeInclusive<f64> = 1.0..=VERSION as f64;

choices!(Axis { Y, Z });

/// Two ways to write a key, each of a different TOML type.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub(super) enum Either<A, B> {
    One(A),
    Other(B),
}

type OneOrMore<T> = Either<T, Vec<T>>;

impl<T: Copy, const N: usize> Either<T, [T; N]> {
    /// Where one value stands for all of them.
    pub(super) fn all(self) -> [T; N] {
        match self {
            Self::One(only) => [only; N],
            Self::Other(all) => all,
        }
    }
}

/// Overwrites each default whose key is there.
macro_rules! set_fields {
    ($keys:expr => $target:expr; $($field:ident),*) => {
        $($target.$field = $keys.$field.unwrap_or($target.$field);)*
    };
}
pub(super) use set_fields;
