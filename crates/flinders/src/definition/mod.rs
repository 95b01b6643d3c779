//! A field of a definition is declared once, in [`definition!`], and all else about it follows.

pub(crate) mod field;
pub mod keys;

/// Declares a definition: a struct of public fields, each with a chainable setter.
///
/// ```text
/// definition! {
///     /// One kind of flight.
///     #[derive(Clone, Debug)]
///     pub struct Layer: Default + Check + Digest + Store + Keys {
///         /// How fast each leaves.
///         pub speed: Span = 0.0, in -100.0..=100.0, unit "m/s";
///     }
/// }
/// ```
///
/// After a field's type come any of these, in this order:
///
/// | Clause | Meaning |
/// |---|---|
/// | `= value` | Its default, as its setter would take it. Without one it is the type's, and the words say so |
/// | `, in least..=greatest` | The range of every number in it |
/// | `, unit "m/s"` | For the manual and for editors |
/// | `, key "name"`, `, key none` | Its name in a file, if that is not its own; or that no file sets it |
/// | `, since N` | The revision that added it. It is hashed only when set, so no pinned hash changes |
///
/// After the struct's name comes what else is made:
///
/// | Part | Gives |
/// |---|---|
/// | `Default` | the defaults |
/// | `Check` | `check_ranges` |
/// | `Digest` | its hash, and `is_set` for defaults that depend on other fields |
/// | `Given` | `was_given`, which says whether a field's setter was called |
/// | `Store` | its stored form, in which a missing field has its default. It needs `Check` |
/// | `Keys` | its [keys](keys::Keys), and so its TOML, its JSON Schema and its table in the manual |
///
/// A type is one token, or one token with one more in angle brackets. Name any other with an alias.
macro_rules! definition {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident: $first:ident $(+ $part:ident)* {$(
            $(#[doc = $words:literal])+
            $public:vis $field:ident: $type:tt $(<$of:tt>)? $(= $default:expr)? $(, in $range:expr)? $(, unit $unit:literal)?
                $(, key $key:tt)? $(, since $since:literal)?;
        )*}
    ) => {
        $(#[$attribute])*
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $words])+
                $(#[doc = concat!(" Default: `", stringify!($default), "`.")])?
                $(#[doc = concat!(" Range: `", stringify!($range), "`.")])?
                $(#[doc = concat!(" Unit: ", $unit, ".")])?
                $public $field: $type $(<$of>)?,
            )*
            pub(crate) given: $crate::definition::field::Given,
        }

        const _: () = {
            use $crate::definition::field::Given;

            /// Each field's bit in `given`.
            #[allow(non_camel_case_types)]
            enum Bit { $($field),* }

            impl $name {
                $(setter!($public $field, Bit::$field, $type $(<$of>)?);)*
            }

            definition!(@each [$first $($part)*] $name [$({
                $field [$type $(<$of>)?] [$($default)?] [$($range)?] [$($since)?] [$($key)?] [$($unit)?] [$($words)+]
            })*]);
        };
    };
    (@each [$($part:ident)*] $name:ident $fields:tt) => {
        $(definition!(@$part $name $fields);)*
    };
    (@Default $name:ident [$({ $field:ident [$($type:tt)*] [$($default:expr)?] $($rest:tt)* })*]) => {
        impl Default for $name {
            fn default() -> Self {
                let unset = Self { $($field: Default::default(),)* given: Given::NONE };
                Self { given: Given::NONE, ..unset $($(.$field($default))?)* }
            }
        }
    };
    (@Check $name:ident [$({ $field:ident $type:tt $default:tt [$($range:expr)?] $($rest:tt)* })*]) => {
        impl $name {
            pub(crate) fn check_ranges(&self) -> Result<(), $crate::Error> {
                $($($crate::definition::field::Numbers::check(&self.$field, stringify!($field), &$range)?;)?)*
                Ok(())
            }
        }
    };
    (@Digest $name:ident [$({ $field:ident $type:tt $default:tt $range:tt [$($since:literal)?] $($rest:tt)* })*]) => {
        impl $name {
            /// Whether a field's setter was called, or it no longer has its default.
            #[allow(dead_code, reason = "only some definitions have defaults that depend on other fields")]
            pub(crate) fn is_set(&self, field: &str) -> bool {
                match field {
                    $(stringify!($field) => self.given.has(Bit::$field as u8) || differ(&self.$field, &Self::default().$field),)*
                    _ => unreachable!("a definition has no such field"),
                }
            }
        }

        use $crate::definition::field::differ;

        impl flinders_math::Digest for $name {
            fn digest(&self, digester: &mut flinders_math::Digester) {$(
                if stringify!($($since)?).is_empty() {
                    self.$field.digest(digester);
                } else if differ(&self.$field, &Self::default().$field) {
                    (stringify!($field), &self.$field).digest(digester);
                }
            )*}
        }
    };
    (@Given $name:ident [$({ $field:ident $($rest:tt)* })*]) => {
        impl $name {
            pub(crate) fn was_given(&self, field: &str) -> bool {
                $((field == stringify!($field) && self.given.has(Bit::$field as u8)))||*
            }
        }
    };
    (@Store $name:ident [$({ $field:ident [$type:ty] $($rest:tt)* })*]) => {
        use $crate::stored::{Assets, Loader, Store};

        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct Stored {
            $($field: <$type as Store>::Stored),*
        }

        impl Default for Stored {
            fn default() -> Self {
                *$name::default().store(&mut Assets::default())
            }
        }

        impl Store for $name {
            type Stored = alloc::boxed::Box<Stored>;

            fn store(&self, assets: &mut Assets) -> Self::Stored {
                Stored { $($field: self.$field.store(assets)),* }.into()
            }

            fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, $crate::Error> {
                let restored = Self { $($field: Store::restore(&stored.$field, loader)?,)* given: Given::ALL };
                restored.check_ranges().map(|()| restored)
            }
        }
    };
    (@Keys $name:ident [$({ $field:ident $type:tt $default:tt $range:tt $since:tt $key:tt $unit:tt $words:tt })*]) => {
        impl $crate::keys::Keys for $name {
            fn keys() -> alloc::vec::Vec<$crate::keys::Key> {
                let (plain, mut keys) = (Self::default(), alloc::vec::Vec::new());
                $(definition!(@keyed $key $field |name| keys.push(definition!(@key name plain.$field, $default $range $unit $words)));)*
                keys
            }

            fn set_key<W: $crate::keys::Written>(&mut self, key: &str, value: W) -> Result<(), W::Error> {
                $(definition!(@keyed $key $field |name| if key == name {
                    self.$field = $crate::keys::Value::read(value)?;
                    self.given.add(Bit::$field as u8);
                    return Ok(());
                });)*
                Ok(())
            }
        }
    };
    (@keyed [none] $($rest:tt)*) => {};
    (@keyed [] $field:ident $($rest:tt)*) => { definition!(@keyed [stringify!($field)] $field $($rest)*) };
    (@keyed [$key:expr] $field:ident |$name:ident| $body:expr) => { let $name = $key; $body };
    (@key $name:ident $value:expr, [$($default:expr)?] [$($range:expr)?] [$($unit:literal)?] [$($words:literal)+]) => {
        $crate::keys::Key {
            range: None$(.or(Some($range)))?,
            unit: None$(.or(Some($unit)))?,
            ..$crate::keys::Key::new($name, concat!($($words),+), &$value, !stringify!($($default)?).is_empty())
        }
    };
}

/// A field's setter, whose argument follows from the field's type.
macro_rules! setter {
    (@ $public:vis $field:ident, $bit:expr, $argument:ty, $convert:expr) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        $public fn $field(mut self, $field: $argument) -> Self {
            self.$field = $convert;
            self.given.add($bit as u8);
            self
        }
    };
    ($v:vis $f:ident, $b:expr, Span) => { setter!(@ $v $f, $b, impl Into<Span>, $f.into()); };
    ($v:vis $f:ident, $b:expr, Spans) => { setter!(@ $v $f, $b, [impl Into<Span>; 3], $f.map(Into::into)); };
    ($v:vis $f:ident, $b:expr, String) => { setter!(@ $v $f, $b, impl Into<String>, $f.into()); };
    ($v:vis $f:ident, $b:expr, [f32; 3]) => { setter!(@ $v $f, $b, impl Into<mint::Vector3<f32>>, $f.into().into()); };
    ($v:vis $f:ident, $b:expr, [f32; 4]) => { setter!(@ $v $f, $b, impl Into<mint::Quaternion<f32>>, $f.into().into()); };
    ($v:vis $f:ident, $b:expr, Option<[f32; 3]>) => { setter!(@ $v $f, $b, impl Into<mint::Vector3<f32>>, Some($f.into().into())); };
    ($v:vis $f:ident, $b:expr, Option<Cue>) => { setter!(@ $v $f, $b, &str, Some($f.into())); };
    ($v:vis $f:ident, $b:expr, Option<Effect>) => { setter!(@ $v $f, $b, &Effect, Some($f.clone())); };
    ($v:vis $f:ident, $b:expr, Option<Mesh>) => { setter!(@ $v $f, $b, &Mesh, Some($f.clone())); };
    ($v:vis $f:ident, $b:expr, Option<$type:ty>) => { setter!(@ $v $f, $b, $type, Some($f)); };
    ($v:vis $f:ident, $b:expr, $type:ty) => { setter!(@ $v $f, $b, $type, $f); };
}

/// Declares an enum that a field may hold, with its hash, its stored form and its names in files.
macro_rules! choice {
    ($(#[$attribute:meta])* pub enum $name:ident { $($(#[$inner:meta])* $variant:ident,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$inner])* $variant,)*
        }

        flinders_math::digest!(enum $name);
        stored_as_themselves!($name);

        impl $crate::keys::Value for $name {
            fn kind() -> $crate::keys::Kind {
                $crate::keys::Kind::Choice([$(stringify!($variant)),*].map($crate::keys::kebab_case).into())
            }

            fn read<W: $crate::keys::Written>(written: W) -> Result<Self, W::Error> {
                written.plain()
            }

            fn text(&self) -> alloc::string::String {
                $crate::keys::kebab_case(&alloc::format!("{self:?}"))
            }
        }
    };
}

#[cfg(test)]
#[allow(unreachable_pub)]
mod tests {
    use alloc::string::ToString;

    use flinders_math::Digester;

    use crate::keys::Keys;
    use crate::{Blend, Span};

    definition! {
        pub struct Before: Default + Digest {
            /// Words.
            pub speed: Span = 1.0..=2.6;
        }
    }

    definition! {
        pub struct After: Default + Check + Digest + Keys {
            /// How it is drawn.
            pub mode: Blend = Blend::AddQuarter, key "blend", since 3;
            /// How fast
            /// it goes.
            pub speed: Span = 1.0..=2.6, in 0.0..=10.0, unit "m/s";
            /// Words.
            pub tag: u64, key none, since 3;
        }
    }

    #[test]
    fn a_new_field_changes_a_hash_only_when_it_is_set() {
        assert_eq!(Digester::of(&Before::default().speed(3.0)), Digester::of(&After::default().speed(3.0)));
        assert_ne!(Digester::of(&After::default()), Digester::of(&After::default().tag(1)));
    }

    #[test]
    fn a_declaration_gives_its_check_and_its_key() {
        let refusal = After::default().speed(5.0..=11.0).check_ranges().unwrap_err();
        assert_eq!(refusal.to_string(), "speed is 11, but must be from 0 to 10");
        let [blend, speed] = &After::keys()[..] else { panic!("the tag has no key") };
        assert_eq!((blend.name, blend.default.as_deref()), ("blend", Some("add-quarter")));
        assert_eq!((speed.words, speed.default.as_deref()), ("How fast it goes.", Some("[1, 2.6]")));
    }
}
