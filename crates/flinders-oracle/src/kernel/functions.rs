//! The functions of the three tables, by number.

use super::events::{DISABLED, FREE, WAITING};
use super::exceptions::COUNTER_IRQS;
use super::layout::{KERNEL_HEAP, RAM_SIZE, SETTINGS, Table, VECTOR, VECTOR_CODE};
use super::{Call, FAILED};
use crate::cpu::SP;
use crate::{Cause, Error};

const GP0: u32 = 0x1f80_1810;
const GP1: u32 = 0x1f80_1814;
const GPU_DMA: u32 = 0x1f80_10a0;
const TIMERS: u32 = 0x1f80_1100;
const INTERRUPT_MASK: u32 = 0x1f80_1074;
/// Where the ROM's large letters are. This kernel has none, so each is blank.
const FONT: u32 = 0xbfc6_6000;

#[derive(Clone, Copy)]
pub(super) enum Function {
    /// The stand-in of its name.
    Library,
    Gives(fn(&mut Call) -> Result<u32, Error>),
    /// It chooses what runs next.
    Jumps(fn(&mut Call) -> Result<(), Error>),
}

/// The C library's part of table A, from function 0x0c.
#[rustfmt::skip]
const LIBRARY: [&str; 52] = [
    "strtoul", "strtol", "abs", "labs", "atoi", "atol", "", "", "", "strcat", "strncat", "strcmp", "strncmp", "strcpy",
    "strncpy", "strlen", "index", "rindex", "strchr", "strrchr", "strpbrk", "strspn", "strcspn", "strtok", "strstr",
    "toupper", "tolower", "bcopy", "bzero", "bcmp", "memcpy", "memset", "memmove", "memcmp", "memchr", "rand", "srand",
    "qsort", "", "malloc", "free", "", "bsearch", "calloc", "realloc", "InitHeap", "_exit", "", "putchar", "", "", "printf",
];

/// For a function that cannot fail.
macro_rules! gives {
    (|$call:pat_param| $result:expr) => {
        Function::Gives(|$call| Ok($result))
    };
}

/// For one that gives nothing of note.
macro_rules! does {
    (|$call:pat_param| $work:expr) => {
        Function::Gives(|$call| {
            $work;
            Ok(0)
        })
    };
}

/// For one that chooses what runs next, and cannot fail.
macro_rules! goes {
    (|$call:pat_param| $work:expr) => {
        Function::Jumps(|$call| {
            $work;
            Ok(())
        })
    };
}

/// For one that sets up what this kernel does not need, or has from the start.
const NOTHING_TO_DO: Function = gives!(|_| 1);

pub(super) fn find(table: Table, number: u32) -> Option<(&'static str, Function)> {
    match (table, number) {
        // Table A starts with the functions of files, which B has too.
        (Table::A, 0x00..=0x09) => table_b(number + 0x32),
        (Table::A, 0x3b..=0x3e) => table_b(number + 1),
        (Table::A, _) => table_a(number),
        (Table::B, _) => table_b(number),
        (Table::C, _) => table_c(number),
    }
}

fn table_a(number: u32) -> Option<(&'static str, Function)> {
    use Function::*;
    Some(match number {
        0x0a => ("todigit", gives!(|call| char::from(call.arguments[0] as u8).to_digit(36).unwrap_or(9_999_999))),
        0x13 => ("setjmp", Gives(|call| call.set_jump())),
        0x14 => ("longjmp", Gives(|call| call.long_jump())),
        0x0c..=0x3f => (Some(LIBRARY[number as usize - 0x0c]).filter(|name| !name.is_empty())?, Library),
        0x40 => ("SystemErrorUnresolvedException", Jumps(|call| call.give_up())),
        0x41 => ("LoadTest", Gives(|call| call.load(call.arguments[1], false))),
        0x42 => ("Load", Gives(|call| call.load(call.arguments[1], true))),
        0x43 => ("Exec", Jumps(|call| call.execute(call.arguments[0], [call.arguments[1], call.arguments[2]]))),
        0x44 => ("FlushCache", Library),
        0x45 => ("init_a0_b0_c0_vectors", NOTHING_TO_DO),
        0x46 | 0x47 => ("GPU_dw", Gives(|call| call.upload())),
        0x48 => ("SendGP1Command", does!(|call| call.output(GP1, call.arguments[0])?)),
        0x49 => ("GPU_cw", does!(|call| call.output(GP0, call.arguments[0])?)),
        0x4a => ("GPU_cwp", does!(|call| call.send_words(call.arguments[0], call.arguments[1])?)),
        0x4b => ("send_gpu_linked_list", Gives(|call| call.send_list())),
        0x4c => ("gpu_abort_dma", Gives(|call| call.abort_list())),
        0x4d => ("GetGPUStatus", Gives(|call| call.input(GP1))),
        0x4e => ("gpu_sync", gives!(|_| 0)),
        0x51 => ("LoadExec", Jumps(|call| call.load_and_execute())),
        0x54 | 0x71 => ("_96_init", does!(|call| call.allow_interrupts())),
        0x55 | 0x70 => ("_bu_init", gives!(|call| call.init_cards())),
        0x56 | 0x72 => ("_96_remove", NOTHING_TO_DO),
        0x78 => ("CdAsyncSeekL", Gives(|call| call.seek_drive())),
        0x7c => (
            "CdAsyncGetStatus",
            Gives(|call| call.machine.write(call.arguments[0], &2_u8).map(|()| call.complete_drive_command())),
        ),
        0x7e => ("CdAsyncReadSector", Gives(|call| call.read_drive())),
        0x81 => ("CdAsyncSetMode", gives!(|call| call.complete_drive_command())),
        0x57..=0x5a | 0x73..=0x8f | 0xb0 | 0xb1 | 0xb3 => ("nop", Library),
        0x95 => ("CdInitSubFunc", NOTHING_TO_DO),
        0x96..=0x99 => ("AddDevice", NOTHING_TO_DO),
        0x9c => ("SetConf", does!(|call| call.configure([1, 0, 2].map(|index| call.arguments[index])))),
        0x9d => ("GetConf", Gives(|call| call.get_settings())),
        0x9e => ("SetCdromIrqAutoAbort", NOTHING_TO_DO),
        0x9f => ("SetMem", does!(|call| call.set_word(RAM_SIZE, call.arguments[0]))),
        0xa1 => ("SystemError", Jumps(|_| Err(Cause::Abort.into()))),
        0xa2 => ("EnqueueCdIntr", NOTHING_TO_DO),
        0xa3 => ("DequeueCdIntr", NOTHING_TO_DO),
        0xa4 => (
            "CdGetLbn",
            gives!(|call| call.find_on_disc(&call.text(call.arguments[0])?)?.map_or(FAILED, |(_, file)| file.sector)),
        ),
        0xa5 => ("CdReadSector", Gives(|call| call.read_whole_sectors())),
        0xa6 => ("CdGetStatus", gives!(|_| 2)),
        0xab => ("_card_info", gives!(|call| call.ask_card(false))),
        0xac => ("_card_load", gives!(|call| call.ask_card(true))),
        0xad => ("_card_auto", gives!(|_| 0)),
        0xb4 => ("GetSystemInfo", Gives(|call| call.system_information())),
        _ => return None,
    })
}

fn table_b(number: u32) -> Option<(&'static str, Function)> {
    use Function::*;
    Some(match number {
        0x00 => ("alloc_kernel_memory", Gives(|call| call.machine.first_fit(KERNEL_HEAP, call.arguments[0]))),
        0x01 => ("free_kernel_memory", does!(|call| call.machine.kernel_free(call.arguments[0])?)),
        0x02 => ("init_timer", Gives(|call| call.init_timer())),
        0x03 => ("get_timer", Gives(|call| call.timer().map_or(Ok(0), |timer| call.input(timer)))),
        0x04 => ("enable_timer_irq", Gives(|call| call.mask_counter(true).map(|()| call.timer().is_some().into()))),
        0x05 => ("disable_timer_irq", Gives(|call| call.mask_counter(false).map(|()| 1))),
        0x06 => ("restart_timer", Gives(|call| call.timer().map_or(Ok(0), |timer| call.output(timer, 0).map(|()| 1)))),
        0x07 => ("DeliverEvent", does!(|call| call.deliver(call.arguments[0], call.arguments[1]))),
        0x08 => ("OpenEvent", gives!(|call| call.open_event())),
        0x09 => ("CloseEvent", gives!(|call| call.change_event(FREE))),
        0x0a => ("WaitEvent", Jumps(|call| call.wait_event())),
        0x0b => ("TestEvent", gives!(|call| call.test_event())),
        0x0c => ("EnableEvent", gives!(|call| call.change_event(WAITING))),
        0x0d => ("DisableEvent", gives!(|call| call.change_event(DISABLED))),
        0x0e => ("OpenTh", gives!(|call| call.open_thread())),
        0x0f => ("CloseTh", gives!(|call| call.close_thread())),
        0x10 => ("ChangeTh", goes!(|call| call.change_thread())),
        0x12 => ("InitPAD", Gives(|call| call.init_pads(call.arguments))),
        0x13 => ("StartPAD", gives!(|call| call.start_pads())),
        0x14 => ("StopPAD", gives!(|call| call.stop_pads())),
        0x15 => ("PAD_init", Gives(|call| call.init_simple_pads())),
        0x16 => ("PAD_dr", Gives(|call| call.read_simple_pads())),
        0x17 => ("ReturnFromException", goes!(|call| call.return_from_exception())),
        0x18 => ("ResetEntryInt", does!(|call| call.kernel().exit_hook = 0)),
        0x19 => ("HookEntryInt", does!(|call| call.kernel().exit_hook = call.arguments[0])),
        0x20 => ("UnDeliverEvent", does!(|call| call.undeliver(call.arguments[0], call.arguments[1]))),
        0x32 => ("open", Gives(|call| call.open())),
        0x33 => ("lseek", gives!(|call| call.seek())),
        0x34 => ("read", Gives(|call| call.transfer(false))),
        0x35 => ("write", Gives(|call| call.transfer(true))),
        0x36 => ("close", gives!(|call| call.close())),
        0x37 => ("ioctl", gives!(|_| 0)),
        0x38 => ("exit", Library),
        0x39 => ("isatty", Library),
        0x3b => ("putc", Library),
        0x3d => ("putchar", Library),
        // The BIOS's `puts` adds no line break.
        0x3f => {
            ("puts", Gives(|call| call.machine.run_library_function("fputs").map(|()| call.register(crate::cpu::V0))))
        }
        0x40 => ("cd", Gives(|call| call.change_folder())),
        0x41 => ("format", Gives(|call| call.format_card())),
        0x42 => ("firstfile", Gives(|call| call.first_file())),
        0x43 => ("nextfile", Gives(|call| call.next_file(call.arguments[0]))),
        0x44 => ("rename", Gives(|call| call.rename())),
        0x45 => ("erase", Gives(|call| call.set_erased(true))),
        0x46 => ("undelete", Gives(|call| call.set_erased(false))),
        // Programs add a terminal of their own, whose text is kept in any case.
        0x47 => ("AddDrv", NOTHING_TO_DO),
        0x48 => ("DelDrv", NOTHING_TO_DO),
        0x49 => ("PrintInstalledDevices", NOTHING_TO_DO),
        0x4a => ("InitCARD", does!(|call| call.kernel().pads.enabled = call.arguments[0] != 0)),
        0x4b => ("StartCARD", gives!(|call| call.start_pads())),
        0x4c => ("StopCARD", gives!(|call| call.stop_pads())),
        0x4d => ("_card_info", gives!(|call| call.ask_card(false))),
        0x4e => ("_card_write", Gives(|call| call.transfer_frame(true))),
        0x4f => ("_card_read", Gives(|call| call.transfer_frame(false))),
        0x50 => ("_new_card", does!(|call| call.kernel().cards.accepts_new = true)),
        0x51 => ("Krom2RawAdd", gives!(|_| FONT)),
        0x54 | 0x55 => ("_get_errno", gives!(|call| call.kernel().files.error)),
        0x56 => ("GetC0Table", gives!(|_| Table::C.list())),
        0x57 => ("GetB0Table", gives!(|_| Table::B.list())),
        0x58 => ("_card_chan", gives!(|call| call.kernel().cards.last_port)),
        0x5b => ("ChangeClearPAD", Gives(|call| call.change_clear_pad())),
        0x5c => ("_card_status", gives!(|call| call.card_status())),
        0x5d => ("_card_wait", Jumps(|call| call.wait_for_card())),
        _ => return None,
    })
}

fn table_c(number: u32) -> Option<(&'static str, Function)> {
    Some(match number {
        0x00 => ("EnqueueTimerAndVblankIrqs", NOTHING_TO_DO),
        0x01 => ("EnqueueSyscallHandler", NOTHING_TO_DO),
        0x02 => ("SysEnqIntRP", does!(|call| call.enqueue(call.arguments[0], call.arguments[1]))),
        0x03 => ("SysDeqIntRP", gives!(|call| call.dequeue(call.arguments[0], call.arguments[1]))),
        0x07 => ("InstallExceptionHandlers", does!(|call| call.set_words(VECTOR, &VECTOR_CODE))),
        0x08 => {
            ("SysInitMemory", does!(|call| call.set_words(KERNEL_HEAP, &[call.arguments[0], call.arguments[1], 0, 0])))
        }
        0x0a => {
            ("ChangeClearRCnt", gives!(|call| call.change_clear_counter(call.arguments[0], call.arguments[1] != 0)))
        }
        0x0c => ("InitDefInt", NOTHING_TO_DO),
        0x0d => ("SetIrqAutoAck", does!(|call| call.set_acknowledged())),
        0x0e..=0x11 | 0x14 => ("nop", Function::Library),
        0x12 => ("InstallDevices", NOTHING_TO_DO),
        0x13 => ("FlushStdInOutPut", NOTHING_TO_DO),
        0x1a => ("set_card_find_mode", does!(|call| call.kernel().cards.finds_erased = call.arguments[0] != 0)),
        0x1b => ("KernelRedirect", NOTHING_TO_DO),
        0x1c => ("AdjustA0Table", NOTHING_TO_DO),
        0x1d => ("get_card_find_mode", gives!(|call| call.kernel().cards.finds_erased.into())),
        _ => return None,
    })
}

impl Call<'_> {
    /// The BIOS's functions of strings and memory do nothing with a null pointer, and games lean on that.
    pub(super) fn refuses_null(&self, table: Table, number: u32) -> bool {
        let checks = table == Table::A && matches!(number, 0x15 | 0x16 | 0x19..=0x1f | 0x27..=0x2e);
        checks && self.arguments[0] == 0 && self.machine.is_booted()
    }

    fn send_words(&mut self, from: u32, count: u32) -> Result<(), Error> {
        self.machine.read_vec(from, count as usize)?.into_iter().try_for_each(|word| self.output(GP0, word))
    }

    fn upload(&mut self) -> Result<u32, Error> {
        let [x, y, width, height] = self.arguments.map(|argument| argument & 0xffff);
        [0xa000_0000, y << 16 | x, height << 16 | width].into_iter().try_for_each(|word| self.output(GP0, word))?;
        self.send_words(self.machine.read(self.register(SP).wrapping_add(16))?, width * height / 2).map(|()| 0)
    }

    fn send_list(&mut self) -> Result<u32, Error> {
        let writes = [(GP1, 0x0400_0002), (GPU_DMA, self.arguments[0]), (GPU_DMA + 4, 0), (GPU_DMA + 8, 0x0100_0401)];
        writes.into_iter().try_for_each(|(register, value)| self.output(register, value)).map(|()| 0)
    }

    fn abort_list(&mut self) -> Result<u32, Error> {
        let writes = [(GPU_DMA + 8, 0x401), (GP1, 0x0400_0000), (GP1, 0x0200_0000), (GP1, 0x0100_0000)];
        writes.into_iter().try_for_each(|(register, value)| self.output(register, value)).map(|()| GP1)
    }

    fn get_settings(&mut self) -> Result<u32, Error> {
        for (place, offset) in self.arguments.into_iter().zip([4, 0, 8]) {
            self.machine.write(place, &self.word(SETTINGS + offset))?;
        }
        Ok(0)
    }

    fn read_whole_sectors(&mut self) -> Result<u32, Error> {
        let [count, first, buffer, _] = self.arguments;
        Ok(if self.read_sectors(first, count, buffer)? { count } else { FAILED })
    }

    fn system_information(&mut self) -> Result<u32, Error> {
        match self.arguments[0] {
            index @ 0..2 => self.machine.read(0xbfc0_0100 + 4 * index),
            2 => Ok(0xbfc7_ff32),
            5 => Ok(self.word(RAM_SIZE) << 10),
            _ => Ok(0),
        }
    }

    /// The registers of the counter that the first argument names.
    fn timer(&self) -> Option<u32> {
        Some(self.arguments[0] & 0xffff).filter(|&number| number < 3).map(|number| TIMERS + 16 * number)
    }

    fn init_timer(&mut self) -> Result<u32, Error> {
        let (Some(timer), [_, target, flags, _]) = (self.timer(), self.arguments) else { return Ok(0) };
        self.output(timer + 8, target)?;
        self.output(timer + 4, 0x48 | flags >> 4 & 1 | (!flags & 1) << 8 | flags >> 8 & 0x10).map(|()| 1)
    }

    fn mask_counter(&mut self, enabled: bool) -> Result<(), Error> {
        let (mask, bit) = (self.input(INTERRUPT_MASK)?, COUNTER_IRQS[self.arguments[0] as usize % 4]);
        self.output(INTERRUPT_MASK, if enabled { mask | bit } else { mask & !bit })
    }

    fn set_acknowledged(&mut self) {
        let (bit, wanted) = (1 << (self.arguments[0] % 32), self.arguments[1] != 0);
        let acknowledged = &mut self.kernel().acknowledged;
        *acknowledged = if wanted { *acknowledged | bit } else { *acknowledged & !bit };
    }
}
