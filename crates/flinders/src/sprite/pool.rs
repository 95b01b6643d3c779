use alloc::vec::Vec;

use flinders_math::{digest, state};

use crate::error::check_index;
use crate::stored::{COUNTS, check_ids};
use crate::{Error, Sequence, SequenceId, Sprite};

/// Running sprite sequences, usable without a [`World`](crate::World).
///
/// ```
/// use flinders::{Sequence, SequencePool, Sprite, Texture};
///
/// let frame = Sprite::new(Texture::new(1, 1, vec![255; 4])?);
/// let blink = Sequence::new([(frame.clone(), 200), (frame, 200)], true)?;
/// let mut pool = SequencePool::default();
/// let running = pool.start(&blink)?;
/// pool.activate(running)?;
/// pool.step(250);
/// assert_eq!(pool.frame(running), Some((1, 150)));
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Debug)]
pub struct SequencePool {
    capacity: u32,
    last_id: u64,
    records: Vec<Running>,
}

#[derive(Clone, Debug)]
pub(crate) struct Running {
    id: SequenceId,
    sequence: Sequence,
    frame: u32,
    ms_left: u32,
    holders: u32,
    is_active: bool,
}

state!(SequencePool { capacity, last_id, records });
digest!(Running { id, sequence, frame, ms_left, holders, is_active });

impl Default for SequencePool {
    /// A pool of 32, as the classic rules have.
    fn default() -> Self {
        Self::new(32)
    }
}

impl SequencePool {
    /// A pool of this many records.
    pub fn new(capacity: u32) -> Self {
        Self { capacity, last_id: 0, records: Vec::new() }
    }

    /// How many records are in use.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether no record is in use.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// A new record on the first frame, with one holder, and not yet stepping.
    pub fn start(&mut self, sequence: &Sequence) -> Result<SequenceId, Error> {
        if self.len() >= self.capacity as usize {
            return Err(Error::PoolFull { capacity: self.capacity });
        }
        self.last_id += 1;
        let (id, ms_left) = (SequenceId(self.last_id), sequence.frames()[0].1);
        self.records.push(Running { id, sequence: sequence.clone(), frame: 0, ms_left, holders: 1, is_active: false });
        Ok(id)
    }

    /// One more holder for a record that already runs this sequence, or else [`start`](Self::start).
    pub fn start_shared(&mut self, sequence: &Sequence) -> Result<SequenceId, Error> {
        let Some(record) = self.records.iter_mut().find(|record| record.sequence == *sequence) else {
            return self.start(sequence);
        };
        record.holders = record.holders.saturating_add(1);
        Ok(record.id)
    }

    /// Makes a record step from now on.
    pub fn activate(&mut self, id: SequenceId) -> Result<(), Error> {
        let index = self.find(id)?;
        self.records[index].is_active = true;
        Ok(())
    }

    /// One holder fewer. The last frees the record.
    pub fn release(&mut self, id: SequenceId) -> Result<(), Error> {
        let index = self.find(id)?;
        self.records[index].holders -= 1;
        if self.records[index].holders == 0 {
            self.records.remove(index);
        }
        Ok(())
    }

    /// Lets time pass for every active record. A frame ends when its time left is below 0.
    pub fn step(&mut self, ms: u32) {
        for record in self.records.iter_mut().filter(|record| record.is_active) {
            let frames = record.sequence.frames();
            let mut left = i64::from(record.ms_left) - i64::from(ms);
            while left < 0 {
                let next = record.frame + 1;
                if (next as usize) < frames.len() {
                    record.frame = next;
                } else if record.sequence.is_looping() {
                    (record.frame, left) = (0, (left + 1) % record.sequence.total_ms() as i64 - 1);
                } else {
                    left = (left + 1) % i64::from(frames[record.frame as usize].1) - 1;
                }
                left += i64::from(frames[record.frame as usize].1);
            }
            record.ms_left = left as u32;
        }
    }

    /// A record's frame, counted from 0, and that frame's milliseconds left.
    pub fn frame(&self, id: SequenceId) -> Option<(u32, u32)> {
        self.find(id).ok().map(|index| (self.records[index].frame, self.records[index].ms_left))
    }

    /// What a record shows now.
    pub fn sprite(&self, id: SequenceId) -> Option<&Sprite> {
        let record = &self.records[self.find(id).ok()?];
        Some(&record.sequence.frames()[record.frame as usize].0)
    }

    fn find(&self, id: SequenceId) -> Result<usize, Error> {
        self.records.binary_search_by_key(&id, |record| record.id).map_err(|_| Error::StaleId("sequence record"))
    }
}

stored!(SequencePool as StoredSequencePool { capacity: u32, last_id: u64 = COUNTS, records: Vec<Running> }, check_sequences);

stored!(Running as StoredRunning {
    id: SequenceId, sequence: Sequence, frame: u32, ms_left: u32, holders: u32 = 1..=u32::MAX.into(), is_active: bool,
});

fn check_sequences(pool: &SequencePool, _is_classic: bool) -> Result<(), Error> {
    check_ids(pool.records.iter().map(|record| record.id.0), pool.last_id)?;
    pool.records.iter().try_for_each(|record| check_index("stored frame", record.frame, record.sequence.frames().len()))
}
