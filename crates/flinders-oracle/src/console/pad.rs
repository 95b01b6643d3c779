//! Controllers.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// In the order of their bits.
const NAMES: [&str; 16] = [
    "select", "l3", "r3", "start", "up", "right", "down", "left", "l2", "r2", "l1", "r1", "triangle", "circle",
    "cross", "square",
];

/// A set of a pad's buttons. Join them with `|`, or parse text such as `up+cross`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Buttons(u16);

macro_rules! buttons {
    ($($name:ident = $bit:literal),*) => {
        $(#[doc = concat!("Bit ", $bit, " of the pad's report.")] pub const $name: Self = Self(1 << $bit);)*
    };
}

impl Buttons {
    /// No button.
    pub const NONE: Self = Self(0);

    buttons! {
        SELECT = 0, L3 = 1, R3 = 2, START = 3, UP = 4, RIGHT = 5, DOWN = 6, LEFT = 7,
        L2 = 8, R2 = 9, L1 = 10, R1 = 11, TRIANGLE = 12, CIRCLE = 13, CROSS = 14, SQUARE = 15
    }

    /// A set bit for each button that is held. The pad itself reports the complement.
    pub const fn bits(self) -> u16 {
        self.0
    }
}

impl BitOr for Buttons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromStr for Buttons {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.split('+').map(str::trim).try_fold(Self::NONE, |held, name| {
            let bit = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
            let unknown = || Error::Invalid(format!("`{name}` is not a button: choose from {}", NAMES.join(", ")));
            Ok(held | Self(1 << bit.ok_or_else(unknown)?))
        })
    }
}

impl fmt::Debug for Buttons {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries((0..16).filter(|bit| self.0 >> bit & 1 != 0).map(|bit| NAMES[bit])).finish()
    }
}

/// What is plugged into a port, and how it is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pad {
    /// Nothing.
    Unplugged,
    /// The standard pad.
    Digital(Buttons),
    /// An analog pad with its red light on.
    Analog {
        /// What is held.
        buttons: Buttons,
        /// The left stick, across and down, with 128 at rest.
        left: [u8; 2],
        /// The right stick.
        right: [u8; 2],
    },
}

impl Default for Pad {
    fn default() -> Self {
        Self::Digital(Buttons::NONE)
    }
}

impl Pad {
    /// Its answer to a poll while `also` is held too: its kind, 0x5a, and its data.
    pub(crate) fn report(self, also: Buttons) -> Vec<u8> {
        let released = |buttons: Buttons| (!(buttons | also).0).to_le_bytes();
        match self {
            Self::Unplugged => Vec::new(),
            Self::Digital(buttons) => [[0x41, 0x5a], released(buttons)].concat(),
            Self::Analog { buttons, left, right } => [[0x73, 0x5a], released(buttons), right, left].concat(),
        }
    }
}
