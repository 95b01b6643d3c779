//! A cursor over the little-endian records of Psy-Q's files.

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub(crate) const fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self { bytes, offset }
    }

    pub(crate) const fn is_done(&self) -> bool {
        self.offset == self.bytes.len()
    }

    pub(crate) fn bytes(&mut self, count: usize) -> Result<&'a [u8], String> {
        let taken = self.bytes.get(self.offset..).and_then(|rest| rest.get(..count));
        let taken = taken.ok_or_else(|| format!("it is cut short at byte {}", self.bytes.len()))?;
        self.offset += count;
        Ok(taken)
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<(), String> {
        self.bytes(count).map(drop)
    }

    /// Of one to four bytes.
    pub(crate) fn number(&mut self, size: usize) -> Result<u32, String> {
        Ok(self.bytes(size)?.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// Text after a byte that gives its length.
    pub(crate) fn text(&mut self) -> Result<String, String> {
        let length = self.number(1)?;
        Ok(String::from_utf8_lossy(self.bytes(length as usize)?).into())
    }

    /// The message for a record's kind that has just been read.
    pub(crate) fn unknown(&self, kind: u32) -> String {
        format!("it is damaged: byte {} starts a record of the unknown kind {kind:#04x}", self.offset - 1)
    }
}
