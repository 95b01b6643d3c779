use crate::FlightId;
use crate::flight::Pool;

/// Finds flights by id, with no search for one that comes just after the last.
#[derive(Default)]
pub(crate) struct Cursor(u32);

impl Cursor {
    /// The index of its record, unless it has ended.
    pub(crate) fn find(&mut self, pool: &Pool, id: FlightId) -> Option<u32> {
        let is_next = self.0 < pool.record_count() && pool.record(self.0).id == id;
        let index = if is_next { self.0 } else { pool.find(id)? };
        self.0 = index + 1;
        (!pool.record(index).has_ended()).then_some(index)
    }
}
