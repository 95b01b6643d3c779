//! The tools that give a type its stored form.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::ops::RangeInclusive;

use flinders_math::{ONE, Stream, classic::Generator};
use serde_bytes::ByteBuf;

use super::Assets;
use crate::collide::MeshCache;
use crate::error::{Error, ensure};
use crate::space::{EXTENT, GREATEST_SIZE, Placement};
use crate::time::TICK;
use crate::track::RaceCommand;
use crate::{ColliderId, EndCause, FlightId, LaunchId, MorphRules, ObjectId, RobotId, SequenceId};

/// Counts of steps, ticks and ids stay so far below overflow that none can reach it.
pub(crate) const COUNTS: RangeInclusive<i64> = 0..=1 << 62;

/// The origin of a model or a collider may lie this far out.
pub(crate) const FARTHEST_ORIGIN: i64 = 1 << 40;
pub(crate) const GREATEST_AXIS: i64 = 1 << 62;
/// Of a component of a unit vector, with room for its rounding.
pub(crate) const UNIT: i64 = ONE + ONE / 64;
/// A flight that starts or is pushed outside the world lasts until its next step.
pub(crate) const FARTHEST: i64 = EXTENT + GREATEST_SIZE;

pub(crate) struct Loader<'a> {
    pub assets: &'a Assets,
    pub surfaces: &'a mut MeshCache,
    /// Some numbers have other units under classic rules.
    pub is_classic: bool,
}

impl Loader<'_> {
    pub(crate) fn is_format_1(&self) -> bool {
        self.assets.version == super::Version::FIRST
    }
}

pub(crate) trait Store: Sized {
    type Stored;

    /// Also enters the assets that it refers to.
    fn store(&self, assets: &mut Assets) -> Self::Stored;

    /// Trusts nothing in `stored`.
    fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error>;
}

/// Declares a struct's stored form, with a line for each field: one that is left out does not compile.
///
/// `= range` holds each number in a field to a range, `as Form, Box<Form>` boxes a large one, and
/// a function after the fields checks the whole. `=> function` builds one that has derived fields.
/// `; function` migrates one from format 1. `serde`'s attributes pass through, for defaults.
macro_rules! stored {
    ($(#[$all:meta])* $type:ident as $form:ident { $($fields:tt)* } $($rest:tt)*) => {
        stored!($(#[$all])* $type as $form, $form { $($fields)* } $($rest)*);
    };
    (
        $(#[$all:meta])* $type:ident as $form:ident, $held:ty {
            $($(#[$one:meta])* $field:ident: $of:ty $(= $range:expr)?),* $(,)?
        } => $build:expr $(, $check:expr)? $(; $migrate:expr)?
    ) => {
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $(#[$all])*
        pub(crate) struct $form {
            $($(#[$one])* $field: <$of as $crate::stored::Store>::Stored),*
        }

        impl $crate::stored::Store for $type {
            type Stored = $held;

            fn store(&self, assets: &mut $crate::stored::Assets) -> $held {
                $form { $($field: $crate::stored::Store::store(&self.$field, assets)),* }.into()
            }

            fn restore(stored: &$held, loader: &mut $crate::stored::Loader<'_>) -> Result<Self, $crate::Error> {
                $($($crate::stored::within(concat!("a stored ", stringify!($field)), &stored.$field, $range)?;)?)*
                let restored = $build($(<$of as $crate::stored::Store>::restore(&stored.$field, loader)?),*);
                $($check(&restored, loader.is_classic)?;)?
                $(let restored = if loader.is_format_1() { $migrate(restored) } else { restored };)?
                Ok(restored)
            }
        }
    };
    (
        $(#[$all:meta])* $type:ident as $form:ident, $held:ty {
            $($(#[$one:meta])* $field:ident: $of:ty $(= $range:expr)?),* $(,)?
        } $($rest:tt)*
    ) => {
        stored!(
            $(#[$all])* $type as $form, $held { $($(#[$one])* $field: $of $(= $range)?),* }
            => |$($field),*| Self { $($field),* } $($rest)*
        );
    };
}

/// Has each field that a file lacks take the definition's default. The stored form needs `#[serde(default)]`.
macro_rules! stored_defaults {
    ($($form:ident: $default:expr),* $(,)?) => {$(
        impl Default for $form {
            fn default() -> Self {
                core::borrow::Borrow::<Self>::borrow(&$crate::stored::Store::store(&$default, &mut $crate::stored::Assets::default())).clone()
            }
        }
    )*};
}

/// [`stored!`] for an enum. The stored form names every field, those of tuple variants too.
macro_rules! stored_enum {
    ($type:ident as $form:ident {$(
        $variant:ident
        $(($($unnamed:ident: $unnamed_of:ty $(= $unnamed_range:expr)?),*))?
        $({$($named:ident: $named_of:ty $(= $named_range:expr)?),*})?
    ),* $(,)?}) => {
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub(crate) enum $form {$(
            $variant { $($($unnamed: <$unnamed_of as $crate::stored::Store>::Stored),*)? $($($named: <$named_of as $crate::stored::Store>::Stored),*)? }
        ),*}

        impl $crate::stored::Store for $type {
            type Stored = $form;

            fn store(&self, assets: &mut $crate::stored::Assets) -> $form {
                match self {$(
                    Self::$variant $(($($unnamed),*))? $({$($named),*})? => $form::$variant {
                        $($($unnamed: $crate::stored::Store::store($unnamed, assets)),*)? $($($named: $crate::stored::Store::store($named, assets)),*)?
                    }
                ),*}
            }

            fn restore(stored: &$form, loader: &mut $crate::stored::Loader<'_>) -> Result<Self, $crate::Error> {
                Ok(match stored {$(
                    $form::$variant { $($($unnamed),*)? $($($named),*)? } => {
                        $($($($crate::stored::within(concat!("a stored ", stringify!($unnamed)), $unnamed, $unnamed_range)?;)?)*)?
                        $($($($crate::stored::within(concat!("a stored ", stringify!($named)), $named, $named_range)?;)?)*)?
                        Self::$variant
                            $(($($crate::stored::Store::restore($unnamed, loader)?),*))? $({$($named: $crate::stored::Store::restore($named, loader)?),*})?
                    }
                ),*})
            }
        }
    };
}

macro_rules! stored_as_themselves {
    ($($type:ty),*) => {$(
        impl $crate::stored::Store for $type {
            type Stored = Self;

            fn store(&self, _: &mut $crate::stored::Assets) -> Self {
                self.clone()
            }

            fn restore(stored: &Self, _: &mut $crate::stored::Loader<'_>) -> Result<Self, $crate::Error> {
                Ok(stored.clone())
            }
        }
    )*};
}

stored_as_themselves!(bool, u16, i16, u32, i32, u64, i64, f32, f64, [u8; 3], [u8; 4], String, Stream, Generator);
stored_as_themselves!(FlightId, LaunchId, ColliderId, ObjectId, RobotId, SequenceId);
stored_as_themselves!(EndCause, MorphRules, RaceCommand);

macro_rules! stored_through {
    ($($type:ty as $form:ty: $store:expr, $restore:expr;)*) => {$(
        impl Store for $type {
            type Stored = $form;

            fn store(&self, _: &mut Assets) -> $form {
                $store(&**self)
            }

            fn restore(stored: &$form, _: &mut Loader<'_>) -> Result<Self, Error> {
                Ok($restore(&stored[..]))
            }
        }
    )*};
}

stored_through! {
    Arc<str> as String: String::from, Arc::from;
    Arc<[i32]> as Vec<i32>: Vec::from, Arc::from;
    Vec<u8> as ByteBuf: ByteBuf::from, Vec::from;
}

impl<T: Store> Store for Option<T> {
    type Stored = Option<T::Stored>;

    fn store(&self, assets: &mut Assets) -> Self::Stored {
        self.as_ref().map(|value| value.store(assets))
    }

    fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        stored.as_ref().map(|value| T::restore(value, loader)).transpose()
    }
}

impl<T: Store> Store for Box<T> {
    type Stored = T::Stored;

    fn store(&self, assets: &mut Assets) -> T::Stored {
        T::store(self, assets)
    }

    fn restore(stored: &T::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        T::restore(stored, loader).map(Self::new)
    }
}

impl<T: Store> Store for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn store(&self, assets: &mut Assets) -> Self::Stored {
        self.iter().map(|item| item.store(assets)).collect()
    }

    fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        stored.iter().map(|item| T::restore(item, loader)).collect()
    }
}

impl<A: Store, B: Store> Store for (A, B) {
    type Stored = (A::Stored, B::Stored);

    fn store(&self, assets: &mut Assets) -> Self::Stored {
        (self.0.store(assets), self.1.store(assets))
    }

    fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        Ok((A::restore(&stored.0, loader)?, B::restore(&stored.1, loader)?))
    }
}

macro_rules! stored_arrays {
    ($($length:literal: $($index:literal)*;)*) => {$(
        impl<T: Store> Store for [T; $length] {
            type Stored = [T::Stored; $length];

            fn store(&self, assets: &mut Assets) -> Self::Stored {
                [$(self[$index].store(assets)),*]
            }

            fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
                Ok([$(T::restore(&stored[$index], loader)?),*])
            }
        }
    )*};
}

stored_arrays! { 1: 0; 2: 0 1; 3: 0 1 2; 4: 0 1 2 3; }

stored!(Placement as StoredPlacement {
    axes: [[i64; 3]; 3] = about_zero(GREATEST_AXIS),
    translation: [i64; 3] = about_zero(FARTHEST_ORIGIN),
});

/// Whole ticks, as format 1 kept them. No real count comes near the limit, which is far from overflow.
pub(crate) fn fine_time(ticks: u64) -> u64 {
    ticks.min(1 << 44) * TICK
}

/// A whole number, or any nest of them.
pub(crate) trait Numbers {
    fn first_outside(&self, range: &RangeInclusive<i64>) -> Option<i128>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Numbers for $type {
            fn first_outside(&self, range: &RangeInclusive<i64>) -> Option<i128> {
                Some(i128::from(*self)).filter(|&value| value < (*range.start()).into() || value > (*range.end()).into())
            }
        }
    )*};
}

numbers!(i16, u32, i32, u64, i64);

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    fn first_outside(&self, range: &RangeInclusive<i64>) -> Option<i128> {
        self.iter().find_map(|item| item.first_outside(range))
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn first_outside(&self, range: &RangeInclusive<i64>) -> Option<i128> {
        self.as_ref()?.first_outside(range)
    }
}

pub(crate) fn within(name: &'static str, numbers: &impl Numbers, range: RangeInclusive<i64>) -> Result<(), Error> {
    let (least, greatest) = (*range.start() as f64, *range.end() as f64);
    numbers
        .first_outside(&range)
        .map_or(Ok(()), |value| Err(Error::OutOfRange { name, value: value as f64, least, greatest }))
}

/// From minus a limit to that limit.
pub(crate) const fn about_zero(limit: i64) -> RangeInclusive<i64> {
    -limit..=limit
}

/// Refuses a direction or a rotation whose length is not `one`, give or take its rounding.
pub(crate) fn check_unit(components: &[i32], one: i64) -> Result<(), Error> {
    let square: i128 = components.iter().map(|&component| i128::from(component).pow(2)).sum();
    let unit = i128::from(one).pow(2);
    ensure((square - unit).abs() <= unit / 64, "a stored direction or rotation is not of unit length")
}

/// Refuses ids that are out of order, or that are yet to be given out.
pub(crate) fn check_ids(ids: impl Iterator<Item = u64>, last: u64) -> Result<(), Error> {
    let is_in_order = [0].into_iter().chain(ids).chain([last.saturating_add(1)]).is_sorted_by(|a, b| a < b);
    ensure(is_in_order, "stored ids are out of order")
}
