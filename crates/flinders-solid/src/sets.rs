//! Two ways to group numbered things.

use alloc::{vec, vec::Vec};

/// No index.
pub const NONE: u32 = u32::MAX;

/// Disjoint sets, each named by its least member.
pub struct Sets(Vec<u32>);

impl Sets {
    /// Each member by itself.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The name of a member's set.
    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = above;
            member = above;
        }
        member
    }

    /// Makes one set of two members' sets.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Numbers the sets from 0 in order of their least members: each member's number, and the count.
    pub fn numbered(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        for member in 0..self.0.len() {
            // A parent always comes before its child, so it has its number already.
            let parent = self.0[member] as usize;
            self.0[member] = if parent == member { count } else { self.0[parent] };
            count += u32::from(parent == member);
        }
        (self.0, count as usize)
    }
}

/// The indices of a list, gathered by a key and otherwise in order.
pub struct Buckets {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Buckets {
    /// Leaves out any index whose key is [`NONE`].
    pub fn new(count: usize, keys: impl Iterator<Item = u32> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        keys.clone().filter(|&key| key != NONE).for_each(|key| starts[key as usize + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut members = vec![0; starts[count + 1] as usize];
        for (index, key) in keys.enumerate().filter(|&(_, key)| key != NONE) {
            let next = &mut starts[key as usize + 1];
            members[*next as usize] = index as u32;
            *next += 1;
        }
        starts.pop();
        Self { starts, members }
    }

    /// The indices that have a key.
    #[inline]
    pub fn get(&self, key: u32) -> &[u32] {
        &self.members[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }

    /// The indices of each key in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.starts.len() as u32 - 1).map(|key| self.get(key))
    }
}
