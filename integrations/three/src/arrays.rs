//! Typed arrays, which go beside the JSON that refers to them.

use bytemuck::Pod;
use serde_json::{Value, json};

use crate::Result;

/// Where an array starts in the inbox, and its length in bytes.
#[derive(Clone, Copy, Default, serde::Deserialize)]
pub(crate) struct Array(usize, usize);

#[derive(Clone, Copy)]
pub(crate) struct Inbox<'a>(pub &'a [u8]);

impl Inbox<'_> {
    pub(crate) fn read<T: Pod>(self, Array(start, length): Array) -> Result<Vec<T>> {
        let bytes = self.0.get(start..).and_then(|rest| rest.get(..length));
        let bytes = bytes.filter(|_| length.is_multiple_of(size_of::<T>()));
        Ok(bytemuck::pod_collect_to_vec(bytes.ok_or("an array's length is not a whole number of its items")?))
    }
}

#[derive(Default)]
pub(crate) struct Outbox(pub Vec<u8>);

impl Outbox {
    /// `kind` is `f32`, `u32` or `u8`.
    pub(crate) fn write<T: Pod>(&mut self, kind: &str, items: impl IntoIterator<Item = T>) -> Value {
        let start = self.0.len();
        items.into_iter().for_each(|item| self.0.extend_from_slice(bytemuck::bytes_of(&item)));
        json!({ "$array": kind, "start": start, "end": self.0.len() })
    }
}
