//! Values and structures as guest code holds them.

mod arguments;
mod guest;
mod layout;
mod notation;
mod value;

pub use arguments::{Argument, Arguments, Parameters, Returned};
pub use guest::Guest;
pub(crate) use layout::Field;
pub use layout::{Layout, Shape};
pub use value::{Scalar, Value};
pub(crate) use value::{parse_address, parse_integer};
