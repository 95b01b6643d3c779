//! All that is drawn over the view, and under it.

mod canvas;
mod notices;
mod panels;
mod toolbar;

pub(crate) use canvas::Canvas;
pub(crate) use notices::Notices;
pub(crate) use panels::{banner, counts, fuses, help, mistake, tip, wrecks};
pub(crate) use toolbar::Toolbar;
pub use toolbar::Transport;

type Colour = [u8; 4];

const WHITE: Colour = [255, 255, 255, 255];
const GREY: Colour = [168, 180, 208, 255];
const GOLD: Colour = [255, 214, 72, 255];
const RED: Colour = [255, 128, 112, 255];
const PANEL: Colour = [14, 22, 48, 190];
const DARK: Colour = [16, 21, 40, 255];
const SLATE: Colour = [44, 56, 96, 255];
