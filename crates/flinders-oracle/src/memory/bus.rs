//! What is not memory: the console's devices, and the hooks that stand before them.

use std::borrow::Cow;
use std::cell::{Ref, RefCell, RefMut};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::Memory;
use crate::console::{Console, Rom};
use crate::{Access, Cause, Cpu};

/// A read or write of a hooked hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HardwareAccess {
    /// The physical address.
    pub address: u32,
    /// The width in bytes.
    pub size: u32,
    /// The value written, or `None` for a read.
    pub written: Option<u128>,
}

pub(crate) type HardwareHook = Box<dyn FnMut(HardwareAccess) -> u128>;

#[derive(Default)]
pub(super) struct Bus {
    hooks: RefCell<Vec<(Range<u32>, HardwareHook)>>,
    devices: RefCell<Devices>,
}

/// A PlayStation's devices are switched on when they are first needed. Snapshots share them until they change.
#[derive(Default)]
enum Devices {
    #[default]
    Off,
    Shared(Arc<Console>),
    /// Apart from `Shared`, since `Arc::make_mut` would cost more than most registers' reads.
    Own(Box<Console>),
}

impl Devices {
    fn get(&self) -> Option<&Console> {
        match self {
            Self::Off => None,
            Self::Shared(console) => Some(console),
            Self::Own(console) => Some(console),
        }
    }

    #[inline]
    fn own(&mut self) -> &mut Console {
        match self {
            Self::Own(console) => console,
            _ => self.copy(),
        }
    }

    #[cold]
    fn copy(&mut self) -> &mut Console {
        // A check may do this for each of its cases.
        static FRESH: LazyLock<Console> = LazyLock::new(|| Console::new(Rom::default()));
        *self = Self::Own(Box::new(self.get().unwrap_or_else(|| &FRESH).clone()));
        self.own()
    }
}

impl Memory {
    /// The devices, unless nothing has needed them yet.
    pub(crate) fn console(&self) -> Option<Ref<'_, Console>> {
        Ref::filter_map(self.bus.devices.borrow(), Devices::get).ok()
    }

    #[inline]
    pub(crate) fn console_mut(&mut self) -> &mut Console {
        self.bus.devices.get_mut().own()
    }

    /// The devices as they are now, for a snapshot.
    pub(crate) fn share_console(&mut self) -> Option<Arc<Console>> {
        let shared = match self.bus.devices.take() {
            Devices::Off => None,
            Devices::Shared(console) => Some(console),
            Devices::Own(console) => Some(console.into()),
        };
        self.set_console(shared.clone());
        shared
    }

    #[inline]
    pub(crate) fn set_console(&mut self, console: Option<Arc<Console>>) {
        *self.bus.devices.get_mut() = console.map_or(Devices::Off, Devices::Shared);
    }

    pub(crate) fn hook_hardware(&mut self, address: u32, size: u32, hook: HardwareHook) {
        let start = self.map.canonical(address);
        self.bus.hooks.get_mut().push((start..start.saturating_add(size), hook));
    }

    fn hook_at(&self, address: u32) -> Option<RefMut<'_, HardwareHook>> {
        RefMut::filter_map(self.bus.hooks.borrow_mut(), |hooks| {
            hooks.iter_mut().rfind(|(range, _)| range.contains(&address)).map(|(_, hook)| hook)
        })
        .ok()
    }

    /// Whether an access is one that a PlayStation's devices may answer.
    pub(crate) fn reaches_devices(&self, address: u32, size: usize) -> bool {
        self.map.cpu == Cpu::R3000
            && address & 0x1f00_0000 == 0x1f00_0000
            && size + address as usize % 4 <= 4
            && self.map.is_hardware(address)
    }

    /// Until when reading a canonical address has no effect and gives the same, if no event comes first.
    pub(crate) fn steady_until(&self, address: u32) -> Option<u64> {
        self.console().filter(|_| self.hook_at(address).is_none())?.steady_until(address)
    }

    /// `refusal` is why the address is not memory.
    pub(super) fn read_hardware(&self, address: u32, size: usize, refusal: Cause) -> Result<u128, Cause> {
        let address = self.map.canonical(address);
        match self.hook_at(address).filter(|_| size <= 16) {
            Some(mut hook) => Ok(hook(HardwareAccess { address, size: size as u32, written: None })),
            None if self.reaches_devices(address, size) => {
                self.bus.devices.borrow_mut().own().read(address, size).map(u128::from)
            }
            None => Err(refusal),
        }
    }

    /// A write reaches its device though it be hooked, or a transfer that it starts would be lost.
    pub(super) fn write_hardware(
        &mut self,
        address: u32,
        size: usize,
        value: u128,
        refusal: Cause,
    ) -> Result<(), Cause> {
        let address = self.map.canonical(address);
        let access = HardwareAccess { address, size: size as u32, written: Some(value) };
        let mut served = self.hook_at(address).filter(|_| size <= 16).map(|mut hook| hook(access)).is_some();
        if self.reaches_devices(address, size) {
            let mut devices = self.bus.devices.take();
            served |= devices.own().write(address, size, value as u32, self).is_ok();
            *self.bus.devices.get_mut() = devices;
        }
        if served && self.tracing {
            self.trace.get_mut().note_hardware_write(address, value);
        }
        if served { Ok(()) } else { Err(refusal) }
    }

    /// A word of RAM, for DMA.
    #[inline]
    pub(crate) fn read_word(&self, address: u32) -> Option<u32> {
        self.read_quickly(address).or_else(|| self.slice(address, 4).ok()?.try_into().ok()).map(u32::from_le_bytes)
    }

    #[inline]
    pub(crate) fn write_word(&mut self, address: u32, word: u32) -> Option<()> {
        if !self.write_quickly(address, word.to_le_bytes()) {
            self.slice_mut(address, 4).ok()?.copy_from_slice(&word.to_le_bytes());
        }
        Some(())
    }

    /// Bytes of memory, or of the BIOS's ROM, from which games copy its font.
    pub(crate) fn bytes_or_rom(&self, address: u32, length: usize) -> Result<Cow<'_, [u8]>, Cause> {
        self.slice(address, length).map(Cow::from).or_else(|refusal| {
            let bytes = self.console().and_then(|console| console.rom.bytes(self.map.canonical(address), length));
            bytes.map(Cow::from).ok_or(refusal)
        })
    }

    /// The instruction at an aligned address, in RAM or in the user's BIOS.
    pub(crate) fn instruction(&self, address: u32) -> Option<u32> {
        self.peek_word(address).or_else(|| {
            self.console().filter(|console| console.rom.image.is_some())?.rom.word(self.map.canonical(address))
        })
    }

    #[cold]
    pub(super) fn refusal(&self, address: u32, length: usize, access: Access) -> Cause {
        if self.map.is_hardware(address) {
            return Cause::Hardware { address, access };
        }
        if self.map.locate(address).is_some() {
            return Cause::PastEnd { address, length: length as u64, access };
        }
        Cause::BadAddress { address, access }
    }
}
