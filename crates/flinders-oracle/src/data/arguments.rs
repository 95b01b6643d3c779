//! Rust values on their way into and out of a call.

use super::{Scalar, Value};
use crate::Error;

/// Keeps other crates from implementing the traits that only list what a call accepts, so that those can change.
mod sealed {
    pub trait Sealed {}
}

impl<T: Argument> sealed::Sealed for T {}
impl sealed::Sealed for () {}
impl sealed::Sealed for &[Value] {}
impl sealed::Sealed for Option<Value> {}

/// A number that fits in an argument or a result: an integer, `bool`, `f32`, `f64` or `EeFloat`.
///
/// Implement it for a number type of your own, such as a fixed-point one, to use that in calls and structures.
pub trait Argument: Copy + Into<Value> {
    /// How it is passed.
    const KIND: Scalar;

    /// From a value of type [`KIND`](Self::KIND).
    fn from_value(value: Value) -> Self;
}

/// What a call can be given: `()`, one [`Argument`], a tuple of up to twelve, or a slice of [`Value`].
pub trait Arguments: sealed::Sealed {
    /// The arguments, in order.
    #[doc(hidden)]
    fn values(self) -> impl AsRef<[Value]>;
}

/// What a hook or a port can take: `()`, one [`Argument`], or a tuple of up to twelve.
pub trait Parameters: Copy + sealed::Sealed {
    /// Builds it from the arguments that `next` reads, in order.
    #[doc(hidden)]
    fn take(next: impl FnMut(Scalar) -> Result<Value, Error>) -> Result<Self, Error>;
}

/// What a hook or a port can give back: `()`, one [`Argument`], or an `Option<Value>` if the type is known only at run time.
pub trait Returned: sealed::Sealed {
    /// The result, if there is one.
    #[doc(hidden)]
    fn value(self) -> Option<Value>;
}

impl<T: Argument> Arguments for T {
    fn values(self) -> impl AsRef<[Value]> {
        [self.into()]
    }
}

impl Arguments for &[Value] {
    fn values(self) -> impl AsRef<[Value]> {
        self
    }
}

impl<T: Argument> Parameters for T {
    fn take(mut next: impl FnMut(Scalar) -> Result<Value, Error>) -> Result<Self, Error> {
        next(T::KIND).map(T::from_value)
    }
}

impl<T: Argument> Returned for T {
    fn value(self) -> Option<Value> {
        Some(self.into())
    }
}

impl Returned for Option<Value> {
    fn value(self) -> Option<Value> {
        self
    }
}

impl Returned for () {
    fn value(self) -> Option<Value> {
        None
    }
}

impl Arguments for () {
    fn values(self) -> impl AsRef<[Value]> {
        []
    }
}

impl Parameters for () {
    fn take(_: impl FnMut(Scalar) -> Result<Value, Error>) -> Result<Self, Error> {
        Ok(())
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $first_value:ident $($type:ident $value:ident)*) => {
        impl<$first: Argument, $($type: Argument),*> sealed::Sealed for ($first, $($type),*) {}

        impl<$first: Argument, $($type: Argument),*> Arguments for ($first, $($type),*) {
            #[inline]
            fn values(self) -> impl AsRef<[Value]> {
                let ($first_value, $($value),*) = self;
                [$first_value.into(), $($value.into()),*]
            }
        }

        impl<$first: Argument, $($type: Argument),*> Parameters for ($first, $($type),*) {
            fn take(mut next: impl FnMut(Scalar) -> Result<Value, Error>) -> Result<Self, Error> {
                Ok(($first::take(&mut next)?, $($type::take(&mut next)?),*))
            }
        }

        tuples!($($type $value)*);
    };
}

tuples!(A a B b C c D d E e F f G g H h I i J j K k L l);
