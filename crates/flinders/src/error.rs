use core::fmt;

/// Why something was refused. Nothing has changed when one of these comes back.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or beyond what can be simulated.
    #[error("{name} is {}, but must be from {} to {}", Short(*.value), Short(*.least), Short(*.greatest))]
    OutOfRange {
        /// The setting or argument.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The least value allowed.
        least: f64,
        /// The greatest value allowed.
        greatest: f64,
    },
    /// There are more of something than the limit allows.
    #[error("{count} {what} are more than the limit of {limit}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        count: u64,
        /// How many there may be.
        limit: u64,
    },
    /// An index points past the end of its list.
    #[error("{what} {index} does not exist: there are {count}")]
    NoSuchIndex {
        /// What the list holds.
        what: &'static str,
        /// The index given.
        index: u64,
        /// The length of the list.
        count: u64,
    },
    /// A definition contradicts itself, or lacks something that it needs.
    #[error("{0}")]
    Invalid(&'static str),
    /// The id names nothing: what it stood for has ended or been removed.
    #[error("the {0} no longer exists")]
    StaleId(&'static str),
    /// The pool of flights has no room.
    #[error("the pool is full: all {capacity} flights are in use")]
    PoolFull {
        /// The size of the pool.
        capacity: u32,
    },
}

/// A number as it was probably typed: 1.1 and not 1.100000023841858, 1e30 and not its 31 digits.
struct Short(f64);

impl fmt::Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (wide, narrow) = (self.0, self.0 as f32);
        let is_extreme = wide != 0.0 && !(1e-6..1e15).contains(&wide.abs());
        match (is_extreme, f64::from(narrow) == wide) {
            (true, true) => write!(out, "{narrow:e}"),
            (true, false) => write!(out, "{wide:e}"),
            // Above 2^24 an `f32` would print with its last digits as zeros.
            (false, true) if wide.abs() < 16_777_216.0 => write!(out, "{narrow}"),
            (false, _) => write!(out, "{wide}"),
        }
    }
}

/// Passes `value` if it is in the range, which NaN never is.
pub(crate) fn in_range(name: &'static str, value: impl Into<f64>, least: f64, greatest: f64) -> Result<f64, Error> {
    let value = value.into();
    if (least..=greatest).contains(&value) {
        return Ok(value);
    }
    // An `f32` cannot hold a limit such as 0.01 or 1e30, so its nearest stands for it. Counts are exact.
    let is_count = |limit: f64| limit.abs() < 1e15 && libm::trunc(limit) == limit;
    let is_meant = |&limit: &f64| !is_count(limit) && value.is_finite() && f64::from(limit as f32) == value;
    let limit = [least, greatest].into_iter().find(is_meant).filter(|_| least <= greatest);
    limit.ok_or(Error::OutOfRange { name, value, least, greatest })
}

pub(crate) fn ensure(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid(otherwise)) }
}

pub(crate) fn at_most(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, count: count as u64, limit: limit as u64 }) }
}

pub(crate) fn check_index(what: &'static str, index: u32, count: usize) -> Result<(), Error> {
    if (index as usize) < count {
        Ok(())
    } else {
        Err(Error::NoSuchIndex { what, index: index.into(), count: count as u64 })
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::ToString;

    use super::{Short, in_range};

    #[test]
    fn a_limit_that_a_message_gives_is_allowed() {
        assert_eq!(in_range("x", 1e30f32, 0.0, 1e30), Ok(1e30));
        assert_eq!(in_range("x", 0.01f32, 0.01, 1.0), Ok(0.01));
        assert!(in_range("x", 1e30f32.next_up(), 0.0, 1e30).is_err());
        assert!(in_range("x", i32::MAX as f32, 0.0, i32::MAX.into()).is_err());
    }

    #[test]
    fn numbers_in_messages_read_as_they_were_typed() {
        let numbers = [1.1f32.into(), 2e30f32.into(), -1e30, 1_073_741_824.0, 0.0, 0.1, f64::NAN];
        let texts = ["1.1", "2e30", "-1e30", "1073741824", "0", "0.1", "NaN"];
        assert_eq!(numbers.map(|number| Short(number).to_string()), texts);
    }
}
