//! Guest memory. It logs the lines that get dirty, so that going back costs only those.

mod bus;
mod image;
mod map;
mod redirect;
mod trace;
mod watch;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

pub use bus::HardwareAccess;
pub(crate) use image::Image;
pub(crate) use map::{MEGABYTE, Map, VU0_DATA};
pub(crate) use redirect::Redirects;
pub(crate) use trace::Touch;

use crate::{Access, Cause, Cpu};
use trace::Trace;

const LINE: usize = 64;
const DIRTY: u8 = 1;
const HOLDS_CODE: u8 = 2;
const WATCHED: u8 = 4;
/// An offset beyond any machine's bytes, so that the bounds check sends an access the slow way.
const NOWHERE: u32 = 0xf000_0000;

/// What to add to an address in each megabyte to get its offset.
type Shortcuts = Box<[u32; 4096]>;

pub(crate) struct Memory {
    pub(crate) map: Map,
    bytes: Box<[u8]>,
    shortcuts: Shortcuts,
    /// Swapped with `shortcuts` while tracing or isolated, when every access must go the slow way.
    other_shortcuts: Shortcuts,
    lines: Box<[u8]>,
    /// The lines that differ from `base`.
    dirty: Vec<u32>,
    base: Arc<Image>,
    /// For each line, a bit for each word that has been decoded.
    code_words: Box<[u16]>,
    code_lines: Vec<u32>,
    pub(crate) code_changed: bool,
    /// They hold only for accesses that go the slow way, as all do while tracing.
    pub(crate) redirects: Redirects,
    tracing: bool,
    trace: RefCell<Trace>,
    /// The R3000A's stores go to its cache, and so nowhere.
    pub(crate) isolated: bool,
    bus: bus::Bus,
    pub(crate) watches: watch::Watches,
}

fn shortcuts(offset_of: impl Fn(u32) -> Option<u32>) -> Shortcuts {
    Box::new(std::array::from_fn(|megabyte| {
        let address = megabyte as u32 * MEGABYTE;
        offset_of(address).unwrap_or(NOWHERE).wrapping_sub(address)
    }))
}

impl Memory {
    pub(crate) fn new(cpu: Cpu) -> Self {
        let map = Map::of(cpu);
        let size = map.size() as usize;
        Self {
            map,
            bytes: vec![0; size].into(),
            shortcuts: shortcuts(|address| map.shortcut(address)),
            other_shortcuts: shortcuts(|_| None),
            lines: vec![0; size / LINE].into(),
            dirty: Vec::new(),
            base: Arc::new(Image::zeroed(size)),
            code_words: vec![0; size / LINE].into(),
            code_lines: Vec::new(),
            code_changed: false,
            redirects: Redirects::default(),
            tracing: false,
            trace: RefCell::default(),
            isolated: false,
            bus: bus::Bus::default(),
            watches: watch::Watches::default(),
        }
    }

    #[inline(always)]
    fn shortcut(&self, address: u32) -> usize {
        address.wrapping_add(self.shortcuts[(address / MEGABYTE) as usize]) as usize
    }

    /// An aligned read of plain memory, or `None` if it needs [`read`](Self::read).
    #[inline(always)]
    pub(crate) fn read_quickly<const N: usize>(&self, address: u32) -> Option<[u8; N]> {
        let offset = self.shortcut(address);
        if offset.is_multiple_of(N) { self.bytes.get(offset..offset + N)?.try_into().ok() } else { None }
    }

    /// An aligned write to a line that is already dirty, or `false` if it needs [`write`](Self::write).
    #[inline(always)]
    pub(crate) fn write_quickly<const N: usize>(&mut self, address: u32, value: [u8; N]) -> bool {
        let offset = self.shortcut(address);
        if offset.is_multiple_of(N)
            && self.lines.get(offset / LINE) == Some(&DIRTY)
            && let Some(target) = self.bytes.get_mut(offset..offset + N)
        {
            target.copy_from_slice(&value);
            return true;
        }
        false
    }

    /// Bytes of memory, leaving no mark in a trace.
    pub(crate) fn peek(&self, address: u32, length: usize) -> Option<&[u8]> {
        self.map.span(address, length).map(|span| &self.bytes[span])
    }

    #[inline]
    pub(crate) fn peek_word(&self, address: u32) -> Option<u32> {
        self.read_quickly(address).or_else(|| self.peek(address, 4)?.try_into().ok()).map(u32::from_le_bytes)
    }

    /// Bytes of memory, but not of hardware registers.
    pub(crate) fn slice(&self, address: u32, length: usize) -> Result<&[u8], Cause> {
        let address = self.redirects.address(address);
        let span = self.map.span(address, length).ok_or_else(|| self.refusal(address, length, Access::Read))?;
        if self.tracing {
            self.trace.borrow_mut().note(&self.bytes, span.clone(), false);
        }
        Ok(&self.bytes[span])
    }

    pub(crate) fn slice_mut(&mut self, address: u32, length: usize) -> Result<&mut [u8], Cause> {
        let address = self.redirects.address(address);
        let span = self.map.span(address, length).ok_or_else(|| self.refusal(address, length, Access::Write))?;
        if self.tracing {
            self.trace.get_mut().note(&self.bytes, span.clone(), true);
        }
        let mut marks = 0;
        for line in span.start / LINE..span.end.div_ceil(LINE) {
            if self.lines[line] != DIRTY {
                marks |= self.lines[line];
                self.prepare_line(line, &span);
            }
        }
        if marks & WATCHED != 0 {
            self.note_hits(&span);
        }
        Ok(&mut self.bytes[span])
    }

    fn prepare_line(&mut self, line: usize, span: &Range<usize>) {
        if self.lines[line] & DIRTY == 0 {
            self.lines[line] |= DIRTY;
            self.dirty.push(line as u32);
        }
        if self.lines[line] & HOLDS_CODE != 0 {
            let words = span.start.max(line * LINE) / 4..span.end.min((line + 1) * LINE).div_ceil(4);
            self.code_changed |= words.into_iter().any(|word| self.code_words[line] >> (word % 16) & 1 != 0);
        }
    }

    pub(crate) fn read(&self, address: u32, target: &mut [u8]) -> Result<(), Cause> {
        match self.slice(address, target.len()) {
            Ok(bytes) => target.copy_from_slice(bytes),
            Err(cause) => {
                let value = self.read_hardware(address, target.len(), cause)?;
                target.copy_from_slice(&value.to_le_bytes()[..target.len()]);
            }
        }
        Ok(())
    }

    pub(crate) fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Cause> {
        match self.slice_mut(address, bytes.len()) {
            Ok(target) => target.copy_from_slice(bytes),
            Err(cause) => {
                let value = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte));
                self.write_hardware(address, bytes.len(), value, cause)?;
            }
        }
        Ok(())
    }

    /// Whether an address is in memory that nothing has ever written, as far as can be told.
    pub(crate) fn is_untouched(&self, address: u32) -> bool {
        self.map.locate(address).is_some_and(|offset| {
            self.lines[offset as usize / LINE] & DIRTY == 0 && self.base.is_untouched(offset as usize)
        })
    }

    /// Whether there are only zeros at an address: never written, or more of them than code ever has.
    pub(crate) fn lacks_code(&self, address: u32) -> bool {
        self.is_untouched(address) || self.peek(address, 256) == Some(&[0; 256])
    }

    pub(crate) fn holds_code(&self, address: u32) -> bool {
        self.map
            .locate(address)
            .is_some_and(|offset| self.code_words[offset as usize / LINE] >> (offset / 4 % 16) & 1 != 0)
    }

    /// An instruction word, noted so that a later write to it sets `code_changed`.
    pub(crate) fn fetch_for_decoding(&mut self, address: u32) -> Option<u32> {
        let address = Some(address).filter(|address| address.is_multiple_of(4))?;
        let Some(offset) = self.map.locate(address).map(|offset| offset as usize) else {
            return self.instruction(address);
        };
        let line = offset / LINE;
        if self.lines[line] & HOLDS_CODE == 0 {
            self.lines[line] |= HOLDS_CODE;
            self.code_lines.push(line as u32);
        }
        self.code_words[line] |= 1 << (offset / 4 % 16);
        self.peek_word(address)
    }

    pub(crate) fn forget_code(&mut self) {
        for line in self.code_lines.drain(..) {
            self.lines[line as usize] &= !HOLDS_CODE;
            self.code_words[line as usize] = 0;
        }
        self.code_changed = false;
    }

    /// Takes the place of all the bytes.
    pub(crate) fn overwrite(&mut self, bytes: &[u8]) {
        for (line, new) in bytes.chunks_exact(LINE).enumerate() {
            let span = line * LINE..(line + 1) * LINE;
            if self.bytes[span.clone()] != *new {
                self.prepare_line(line, &span);
                self.bytes[span].copy_from_slice(new);
            }
        }
    }

    pub(crate) fn save(&mut self) -> Arc<Image> {
        for line in self.dirty.drain(..) {
            let offset = line as usize * LINE;
            Arc::make_mut(&mut self.base).at_mut(offset)[..LINE].copy_from_slice(&self.bytes[offset..][..LINE]);
            self.lines[line as usize] &= !DIRTY;
        }
        Arc::clone(&self.base)
    }

    pub(crate) fn restore(&mut self, image: &Arc<Image>) {
        while let Some(line) = self.dirty.pop() {
            self.restore_line(line as usize, image);
        }
        if !Arc::ptr_eq(image, &self.base) {
            let base = std::mem::replace(&mut self.base, Arc::clone(image));
            for page in base.pages_apart(image) {
                (page / LINE..self.lines.len().min((page + image::PAGE) / LINE))
                    .for_each(|line| self.restore_line(line, image));
            }
        }
    }

    #[inline]
    fn restore_line(&mut self, line: usize, image: &Image) {
        let (now, saved) = (&mut self.bytes[line * LINE..][..LINE], &image.at(line * LINE)[..LINE]);
        if self.lines[line] & HOLDS_CODE != 0 {
            let mut words = now.chunks(4).zip(saved.chunks(4)).enumerate();
            self.code_changed |=
                words.any(|(word, (now, saved))| self.code_words[line] >> word & 1 != 0 && now != saved);
        }
        now.copy_from_slice(saved);
        self.lines[line] &= !DIRTY;
    }

    /// Turns tracing on or off, and says whether it was on.
    pub(crate) fn set_tracing(&mut self, tracing: bool) -> bool {
        if tracing != self.tracing && !self.isolated {
            std::mem::swap(&mut self.shortcuts, &mut self.other_shortcuts);
        }
        std::mem::replace(&mut self.tracing, tracing)
    }

    pub(crate) fn set_isolated(&mut self, isolated: bool) {
        if std::mem::replace(&mut self.isolated, isolated) != isolated && !self.tracing {
            std::mem::swap(&mut self.shortcuts, &mut self.other_shortcuts);
        }
    }

    pub(crate) fn is_tracing(&self) -> bool {
        self.tracing
    }

    /// Starts a trace of a call whose stack arguments take `size` bytes from `stack_pointer`.
    pub(crate) fn start_trace(&mut self, stack_pointer: u32, size: u32) {
        let stack = self.map.locate(stack_pointer).map_or(0..0, |offset| offset..offset + size);
        self.trace.get_mut().start(self.bytes.len(), stack);
        self.set_tracing(true);
    }

    pub(crate) fn note_stack_pointer(&mut self, address: u32) {
        if self.tracing
            && let Some(offset) = self.map.locate(address)
        {
            self.trace.get_mut().note_stack_pointer(offset);
        }
    }

    /// Ends a trace, giving the bytes touched and the writes to hardware registers.
    pub(crate) fn finish_trace(&mut self) -> (Vec<Touch>, Vec<(u32, u128)>) {
        self.set_tracing(false);
        let trace = self.trace.get_mut();
        (trace.touches(&self.bytes, self.map), std::mem::take(&mut trace.hardware_writes))
    }
}
