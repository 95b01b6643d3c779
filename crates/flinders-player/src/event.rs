//! What passes between a player and its host.

/// Something that the user did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A key went down, or repeated.
    KeyDown(Key),
    /// A key came up.
    KeyUp(Key),
    /// The pointer is at this pixel of the picture, counted from its top left corner.
    PointerMoved([f32; 2]),
    /// The pointer is no longer over the picture.
    PointerLeft,
    /// A button went down.
    ButtonDown(Button),
    /// A button came up.
    ButtonUp(Button),
    /// The wheel turned this many notches away from the user.
    Wheel(f32),
    /// The host's own rewind bar was moved to here, from 0 to 1.
    Scrub(f32),
    /// The picture is to have this width and height.
    Resized([u32; 2]),
    /// Another window has the keyboard, so no key or button is held.
    FocusLost,
}

/// A key that the player uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// A letter in lower case, a sign or the space.
    Character(char),
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// Page up.
    PageUp,
    /// Page down.
    PageDown,
    /// Enter or return.
    Enter,
    /// Backspace.
    Backspace,
    /// Escape.
    Escape,
}

impl Key {
    /// A key by its W3C names: the `code` of its place, such as `KeyW`, and its meaning, such as `w`
    /// or `ArrowUp`. The keys that move go by their place, so that they suit every layout.
    pub fn from_names(code: &str, meaning: &str) -> Option<Self> {
        let name = match code.strip_prefix("Key") {
            Some(letter @ ("W" | "A" | "S" | "D" | "Q" | "E")) => letter,
            // A keyboard of another script has no key that means a Latin letter.
            Some(letter) if !meaning.is_ascii() => letter,
            _ => meaning,
        };
        Some(match name {
            "ArrowUp" => Self::Up,
            "ArrowDown" => Self::Down,
            "ArrowLeft" => Self::Left,
            "ArrowRight" => Self::Right,
            "PageUp" => Self::PageUp,
            "PageDown" => Self::PageDown,
            "Enter" => Self::Enter,
            "Backspace" => Self::Backspace,
            "Escape" => Self::Escape,
            "Space" => Self::Character(' '),
            "F1" => Self::Character('?'),
            _ => Self::Character(name.parse::<char>().ok()?.to_ascii_lowercase()),
        })
    }
}

/// A button of the mouse. A finger is the left one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// It clicks, and drags to look round.
    Left,
    /// It drags the view sideways, up and down.
    Middle,
    /// It does as the middle one does.
    Right,
}

/// What a player asks of its host.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// To give the user a file.
    #[non_exhaustive]
    Save {
        /// A name for it, with its extension and no folder.
        name: String,
        /// What is in it.
        bytes: Vec<u8>,
    },
    /// To log a warning, which is on the screen too.
    Warn(String),
    /// To close.
    Quit,
}
