//! A definition's fields by name, for files and editors.
//!
//! ```
//! use flinders::{Layer, keys::Keys};
//!
//! let speed = Layer::keys().into_iter().find(|key| key.name == "speed").unwrap();
//! assert_eq!((speed.unit, speed.default.as_deref()), (Some("m/s"), Some("0")));
//! ```

use alloc::string::{String, ToString};
use alloc::{boxed::Box, format, vec, vec::Vec};
use core::ops::RangeInclusive;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error as _};

use super::field::Cue;
use crate::{Curve, Effect, Span};

/// A definition whose fields a file can set.
pub trait Keys {
    /// Each one, in the order of their declarations.
    fn keys() -> Vec<Key>;

    /// Sets a field as its setter would, and passes over a key that it does not have. The number is
    /// held to its range when the definition is used.
    fn set_key<W: Written>(&mut self, key: &str, value: W) -> Result<(), W::Error>;
}

/// A value in a file.
pub trait Written {
    /// Why it could not be read.
    type Error;

    /// The value itself.
    fn plain<T: DeserializeOwned>(self) -> Result<T, Self::Error>;

    /// The effect that it names, if there is one to fire.
    fn effect(self) -> Result<Option<Effect>, Self::Error>;
}

/// What a field's declaration says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Key {
    /// In a file.
    pub name: &'static str,
    /// What it means, in whole sentences.
    pub words: &'static str,
    /// What it holds.
    pub kind: Kind,
    /// As a file would have it. With none, the words say what it is.
    pub default: Option<String>,
    /// Of every number in it.
    pub range: Option<RangeInclusive<f64>>,
    /// Such as `m/s`.
    pub unit: Option<&'static str>,
}

impl Key {
    pub(crate) fn new<T: Value>(name: &'static str, words: &'static str, plain: &T, has_default: bool) -> Self {
        let default = has_default.then(|| plain.text());
        Self { name, words: words.trim(), kind: T::kind(), default, range: None, unit: None }
    }
}

/// What a key holds. It is exhaustive, so that a reader which lacks a new kind does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Flag,
    /// Any text.
    Text,
    /// A [`Colour`].
    Colour,
    /// Any number.
    Number,
    /// A whole number, in this range if the key has none.
    Whole(RangeInclusive<i64>),
    /// A number, or the two ends of a [`Span`].
    Span,
    /// One of these names.
    Choice(Vec<String>),
    /// The name of an effect.
    Effect,
    /// Exactly so many.
    Array(usize, Box<Kind>),
    /// One, or a list.
    OneOrMore(Box<Kind>),
    /// A list of pairs of a share of life and a value, in order.
    Curve(Box<Kind>),
}

/// sRGB and alpha, written `#rgb` or `#rrggbb`, with or without alpha on the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#')?.chars().map(|digit| Some(digit.to_digit(16)? as u8));
        let digits: Vec<u8> = digits.collect::<Option<_>>()?;
        let width = match digits.len() {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };
        let mut levels = digits.chunks(width).map(|level| level[0] * 16 + level[width - 1]);
        Some(Self([(); 4].map(|()| levels.next().unwrap_or(255))))
    }
}

impl<'de> Deserialize<'de> for Colour {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("it is not a colour"))
    }
}

/// A type that a key may hold.
pub(crate) trait Value: Sized {
    fn kind() -> Kind;

    fn read<W: Written>(written: W) -> Result<Self, W::Error>;

    /// As a file would have it.
    fn text(&self) -> String;
}

#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Either<A, B> {
    One(A),
    Other(B),
}

type WrittenSpan = Either<f32, [f32; 2]>;

fn span(written: WrittenSpan) -> Span {
    match written {
        Either::One(number) => number.into(),
        Either::Other([one, other]) => Span::new(one, other),
    }
}

/// Six decimals hide a span's rounding to fixed point.
fn span_text(span: &Span) -> String {
    let [least, greatest] = [span.least(), span.greatest()].map(|end| libm::round(f64::from(end) * 1e6) / 1e6);
    if least == greatest { least.to_string() } else { format!("[{least}, {greatest}]") }
}

fn colour_text(levels: &[u8]) -> String {
    levels.iter().fold("#".into(), |text, level| format!("{text}{level:02x}"))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

/// A row for each type: its kind, how it is made from what `serde` reads, and how it is written.
macro_rules! values {
    ($($type:ty: $kind:expr, $read:expr, $text:expr;)*) => {$(
        impl Value for $type {
            fn kind() -> Kind {
                $kind
            }

            fn read<W: Written>(written: W) -> Result<Self, W::Error> {
                written.plain().map($read)
            }

            fn text(&self) -> String {
                let text: fn(&Self) -> String = $text;
                text(self)
            }
        }
    )*};
}

values! {
    bool: Kind::Flag, |flag| flag, bool::to_string;
    f32: Kind::Number, |number| number, f32::to_string;
    i32: Kind::Whole(i32::MIN.into()..=i32::MAX.into()), |number| number, i32::to_string;
    u16: Kind::Whole(0..=u16::MAX.into()), |number| number, u16::to_string;
    u32: Kind::Whole(0..=u32::MAX.into()), |number| number, u32::to_string;
    // Above this, a number does not survive JSON or JavaScript.
    u64: Kind::Whole(0..=(1 << 53) - 1), |number| number, u64::to_string;
    Cue: Kind::Text, |text: String| text.into(), |cue| cue.to_string();
    Span: Kind::Span, span, span_text;
    [f32; 3]: Kind::Array(3, Kind::Number.into()), |vector| vector, |vector| list(vector.iter().map(f32::to_string));
    [Span; 3]: Kind::Array(3, Kind::Span.into()), |spans: [_; 3]| spans.map(span), |spans| list(spans.iter().map(span_text));
    [u8; 3]: Kind::Colour, |Colour([red, green, blue, _])| [red, green, blue], |levels| colour_text(levels);
    Vec<[u8; 4]>: Kind::OneOrMore(Kind::Colour.into()),
        |colours| match colours {
            Either::One(Colour(only)) => vec![only],
            Either::<_, Vec<Colour>>::Other(all) => all.into_iter().map(|colour| colour.0).collect(),
        },
        |colours| list(colours.iter().map(|levels| colour_text(levels)));
    Curve<1>: Kind::Curve(Kind::Number.into()),
        |keys: Vec<(f32, f32)>| Curve::new(keys.into_iter().map(|(time, factor)| (time, [factor]))),
        |curve| list(curve.keys().iter().map(|(time, [factor])| format!("[{time}, {factor}]")));
    Curve<4>: Kind::Curve(Kind::Colour.into()),
        |keys: Vec<(f32, Colour)>| {
            Curve::new(keys.into_iter().map(|(time, colour)| (time, colour.0.map(|level| f32::from(level) / 255.0))))
        },
        |curve| {
            let colour = |factors: &[f32; 4]| colour_text(&factors.map(|factor| (factor * 255.0 + 0.5) as u8));
            list(curve.keys().iter().map(|(time, factors)| format!("[{time}, {}]", colour(factors))))
        };
}

impl<T: Value> Value for Option<T> {
    fn kind() -> Kind {
        T::kind()
    }

    fn read<W: Written>(written: W) -> Result<Self, W::Error> {
        T::read(written).map(Some)
    }

    fn text(&self) -> String {
        self.as_ref().map_or_else(|| "none".into(), T::text)
    }
}

impl Value for Option<Effect> {
    fn kind() -> Kind {
        Kind::Effect
    }

    fn read<W: Written>(written: W) -> Result<Self, W::Error> {
        written.effect()
    }

    fn text(&self) -> String {
        self.as_ref().map_or_else(|| "none".into(), |effect| effect.def().name.clone())
    }
}

/// As `serde` renames a variant: `AddQuarter` is `add-quarter`.
pub(crate) fn kebab_case(variant: &str) -> String {
    let words = variant.char_indices().flat_map(|(at, letter)| {
        [(at > 0 && letter.is_ascii_uppercase()).then_some('-'), Some(letter.to_ascii_lowercase())]
    });
    words.flatten().collect()
}
