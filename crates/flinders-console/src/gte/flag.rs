//! The FLAG register, and the limiters that write it. A `lane` is 0 to 2.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Flag(u32);

impl Flag {
    const WRITABLE: u32 = 0x7fff_f000;
    /// The bits that bit 31 sums up.
    const ERRORS: u32 = 0x7f87_e000;

    pub(super) const fn from_bits(bits: u32) -> Self {
        Self(bits & Self::WRITABLE)
    }

    pub(super) const fn bits(self) -> u32 {
        self.0 | ((self.0 & Self::ERRORS != 0) as u32) << 31
    }

    /// Wraps a sum to the 44 bits of MAC1 to MAC3.
    pub(super) fn accumulate(&mut self, lane: usize, sum: i64) -> i64 {
        let wrapped = (sum << 20) >> 20;
        if wrapped != sum {
            self.raise(if sum > 0 { 30 - lane } else { 27 - lane });
        }
        wrapped
    }

    /// Notes a sum that MAC0 cannot hold. What follows it still sees the whole sum.
    pub(super) fn scalar(&mut self, sum: i64) -> i64 {
        if i32::try_from(sum).is_err() {
            self.raise(if sum > 0 { 16 } else { 15 });
        }
        sum
    }

    pub(super) fn ir(&mut self, lane: usize, value: i32, least: i16) -> i16 {
        self.limit(24 - lane, value.into(), least.into(), 0x7fff) as i16
    }

    pub(super) fn ir0(&mut self, value: i64) -> i16 {
        self.limit(12, value, 0, 0x1000) as i16
    }

    pub(super) fn colour(&mut self, lane: usize, value: i32) -> u8 {
        self.limit(21 - lane, value.into(), 0, 0xff) as u8
    }

    pub(super) fn depth(&mut self, value: i64) -> u16 {
        self.limit(18, value, 0, 0xffff) as u16
    }

    pub(super) fn screen(&mut self, lane: usize, value: i64) -> i16 {
        self.limit(14 - lane, value, -0x400, 0x3ff) as i16
    }

    pub(super) fn quotient(&mut self, quotient: Option<u32>) -> i64 {
        self.limit(17, quotient.map_or(i64::MAX, i64::from), 0, 0x1ffff)
    }

    fn limit(&mut self, bit: usize, value: i64, least: i64, greatest: i64) -> i64 {
        if (least..=greatest).contains(&value) {
            return value;
        }
        self.raise(bit);
        value.max(least).min(greatest)
    }

    #[cold]
    #[inline]
    const fn raise(&mut self, bit: usize) {
        self.0 |= 1 << bit;
    }
}
