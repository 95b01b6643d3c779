//! A console's processor and memory, as a port's author drives it.

mod access;
mod call;
mod convention;
mod heap;
mod hooks;
mod loading;
mod report;
mod run;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use flinders_console::{CLibrary, Gte, Rand};

pub use access::Place;
pub use call::Return;
pub use convention::Convention;
pub(crate) use convention::Cursor;
pub use hooks::{Captures, Moment};
pub use report::{Change, Report, Span};
pub(crate) use report::{Effects, spans};

use crate::console::Console;
use crate::cpu::{Blocks, Core, GP, Register, Registers, SP, extend};
use crate::game::{Paused, Script, WriteLogs};
use crate::kernel::{BIOS_TABLES, RAND_STATE, STOPS};
use crate::load::Segment;
use crate::memory::Image;
use crate::stand_in::Threads;
use crate::symbols::{Overlay, Table};
use crate::{Cpu, Error, Location, Symbol};

const DEFAULT_LIMIT: u64 = 1_000_000_000;

/// A PlayStation or a PlayStation 2 that runs single functions, or a PlayStation that runs a [whole game](Self::boot). No BIOS is needed.
///
/// ```
/// use flinders_oracle::{Cpu, Machine};
///
/// let mut machine = Machine::new(Cpu::R3000);
/// machine.write(0x8001_0000, &[0x03e0_0008_u32, 0x0085_1021])?; // jr $ra; addu $v0, $a0, $a1
/// assert_eq!(machine.call(0x8001_0000, (40, 2))?.get::<i32>(), 42);
/// # Ok::<(), flinders_oracle::Error>(())
/// ```
pub struct Machine {
    pub(crate) core: Core,
    pub(crate) blocks: Blocks,
    pub(crate) symbols: Table,
    pub(crate) convention: Convention,
    pub(crate) limit: u64,
    /// How many calls from the host are under way: more than one inside a hook that calls.
    pub(crate) depth: u32,
    /// The part of the budget that stand-ins have used up, which is not instructions.
    pub(crate) charged: u64,
    /// The budget that the outermost call or run began with.
    allowance: u64,
    pub(crate) hooks: hooks::Hooks,
    poll: Option<fn() -> Result<(), Error>>,
    /// Where the game stood when it last paused, if there is one.
    pub(crate) paused: Option<Arc<Paused>>,
    /// The game is running, and so is below any call that is under way.
    pub(crate) playing: bool,
    pub(crate) script: Script,
    looks: run::Looks,
    /// The fault that was last handed to the game's own handler.
    pub(crate) unhandled: Option<Error>,
    pub(crate) write_logs: WriteLogs,
    /// What the program or its symbols say that `$gp` is, or 0.
    pub(crate) known_gp: u32,
    rand_state: u32,
    /// A PS2's, once it has used any.
    pub(crate) threads: Option<Arc<Threads>>,
    /// Overlays that a program brought, which need not be in memory.
    shelf: Vec<(String, Segment)>,
    /// Where the program that was loaded last starts.
    entry: Option<u32>,
    pub(crate) checking: bool,
    pub(crate) serves_bios: bool,
    pub(crate) rand_library: CLibrary,
    pub(crate) output: Vec<u8>,
    pub(crate) stand_ins_called: BTreeMap<&'static str, u64>,
}

/// A machine's registers, memory and devices at one moment, and where its game stood. Snapshots share the pages that they have in common.
///
/// Hooks, symbols, settings, scripted presses and printed output are not part of it.
#[derive(Clone)]
pub struct Snapshot {
    cpu: Cpu,
    pub(crate) registers: Box<Registers>,
    pub(crate) memory: Arc<Image>,
    overlays: Vec<Overlay>,
    console: Option<Arc<Console>>,
    threads: Option<Arc<Threads>>,
    paused: Option<Arc<Paused>>,
}

impl Machine {
    /// A machine with empty memory, and a stack of its own outside the console's RAM.
    pub fn new(cpu: Cpu) -> Self {
        let core = Core::new(cpu);
        let map = core.memory.map;
        let mut machine = Self {
            core,
            blocks: Blocks::default(),
            symbols: Table::new(map),
            convention: Convention::usual(cpu),
            limit: DEFAULT_LIMIT,
            depth: 0,
            charged: 0,
            allowance: 0,
            hooks: hooks::Hooks::default(),
            poll: None,
            paused: None,
            playing: false,
            script: Script::default(),
            looks: run::Looks::default(),
            unhandled: None,
            write_logs: WriteLogs::new(),
            known_gp: 0,
            rand_state: 0,
            threads: None,
            shelf: Vec::new(),
            entry: None,
            checking: false,
            serves_bios: cpu == Cpu::R3000,
            rand_library: CLibrary::PlayStation,
            output: Vec::new(),
            stand_ins_called: BTreeMap::new(),
        };
        machine.core.registers.low[SP] = extend(map.stack_top());
        let kernel = BIOS_TABLES.into_iter().chain(STOPS).filter(|_| cpu == Cpu::R3000);
        for address in kernel.chain([0, map.return_address()]) {
            machine.blocks.stop_at(address, &mut machine.core.memory);
        }
        let (rand_state, rand_size) = if cpu == Cpu::R3000 { (RAND_STATE, 4) } else { (map.rand_state(), 8) };
        machine.add_symbols([
            // Local, so that one from a recording or a symbol file takes its place.
            Symbol { local: true, ..Symbol::new("oracle.rand", rand_state, rand_size) },
            Symbol::new("oracle.strtok", map.strtok_state(), 4),
            Symbol::new("oracle.heap_end", map.heap_end_state(), 4),
            Symbol::new("oracle.heap", map.heap_state(), heap::STATE_SIZE),
        ]);
        machine.set_rand(Rand::new(if cpu == Cpu::Ee { CLibrary::Newlib } else { CLibrary::PlayStation }, 1));
        machine
    }

    /// Which processor it has.
    pub const fn cpu(&self) -> Cpu {
        self.core.cpu
    }

    /// Sets how many instructions one call may run. It starts at a thousand million.
    pub const fn set_instruction_limit(&mut self, limit: u64) {
        self.limit = limit;
    }

    /// Asks a function, every few million instructions of a call, whether to go on. An error from it ends the call.
    pub const fn set_poll(&mut self, poll: fn() -> Result<(), Error>) {
        self.poll = Some(poll);
    }

    /// Sets how arguments are passed, where the program's file does not say or is wrong.
    pub const fn set_convention(&mut self, convention: Convention) {
        self.convention = convention;
    }

    /// Saves the whole console. It costs what has been written since the last save or restore.
    pub fn save(&mut self) -> Snapshot {
        if self.core.deadline.is_some() {
            self.core.synchronise();
        }
        Snapshot {
            cpu: self.cpu(),
            registers: Box::new(self.core.registers.clone()),
            memory: self.core.memory.save(),
            overlays: self.symbols.overlays.clone(),
            console: self.core.memory.share_console(),
            threads: self.threads.clone(),
            paused: if self.playing { Some(Arc::new(self.position())) } else { self.paused.clone() },
        }
    }

    /// Goes back, or forward, to a snapshot. It costs only what differs.
    ///
    /// The snapshot may come from another machine with the same processor.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.cpu != self.cpu() {
            return Err(Error::Invalid(format!("the snapshot is of an {}, not an {}", snapshot.cpu, self.cpu())));
        }
        self.core.registers.copy_from(&snapshot.registers);
        self.core.memory.restore(&snapshot.memory);
        self.symbols.overlays.clone_from(&snapshot.overlays);
        self.core.memory.set_console(snapshot.console.clone());
        self.threads.clone_from(&snapshot.threads);
        self.core.follow_status();
        (self.paused, self.script.applied) = (snapshot.paused.clone(), None);
        if self.core.deadline.take().is_some() {
            self.core.synchronise();
        }
        Ok(())
    }

    /// A register by name: `a0` or `r4`, `hi`, `lo`; `gte0` to `gte63` or their names, such as `mac0`;
    /// `f0`, `acc`, `fcr31`, `sa`, `vf1`, `vacc`, `vi1`, `i`, `q`, `r`, `status`, `mac` or `clip`.
    pub fn register(&self, name: &str) -> Result<u128, Error> {
        Ok(self.core.registers.get(self.cpu(), Register::parse(self.cpu(), name)?))
    }

    /// Sets a register, named as for [`register`](Self::register). Bits that it does not have are dropped.
    ///
    /// On the PS2 all 128 bits are set: code expects a negative 32-bit number to be sign-extended to 64.
    pub fn set_register(&mut self, name: &str, value: u128) -> Result<(), Error> {
        self.core.registers.set(self.core.cpu, Register::parse(self.core.cpu, name)?, value);
        Ok(())
    }

    /// The GTE. On a PS2 no instruction reaches it.
    pub const fn gte(&self) -> &Gte {
        &self.core.registers.gte
    }

    /// The GTE, to set up or for a port to run commands on.
    pub const fn gte_mut(&mut self) -> &mut Gte {
        &mut self.core.registers.gte
    }

    /// Adds names. The symbol `_gp`, or Psy-Q's `__SN_GP_BASE`, also sets `$gp`, if that is still 0,
    /// and `oracle.rand` says where the stand-in `rand` keeps its state.
    pub fn add_symbols(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        self.symbols.extend(symbols);
        let address_of =
            |name| self.symbols.has(name).then(|| self.symbols.find(name).ok()).flatten().map(|symbol| symbol.address);
        self.rand_state = address_of("oracle.rand").unwrap_or(self.rand_state);
        if self.known_gp == 0 {
            self.known_gp = address_of("_gp").or_else(|| address_of("__SN_GP_BASE")).unwrap_or(0);
        }
        if self.core.registers.low[GP] == 0 && !self.is_booted() {
            self.core.registers.low[GP] = extend(self.known_gp);
        }
    }

    /// The symbols that no overlay hides, in order of address.
    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.visible()
    }

    /// An address with the symbol that it lies in.
    pub fn locate(&self, address: u32) -> Location {
        let symbol = self.symbols.containing(address).map(|(symbol, offset)| (symbol.name.clone(), offset));
        Location { address, symbol }
    }

    /// The instruction at an address as assembly, if there is memory there.
    pub fn disassemble(&self, address: u32) -> Option<String> {
        let name = |target| match self.symbols.containing(target) {
            Some((symbol, 0)) => symbol.name.clone(),
            _ => format!("{target:#010x}"),
        };
        Some(crate::fault::disassemble(self.cpu(), self.core.memory.instruction(address)?, address, name))
    }

    /// Adds to the output, as a port does where the original prints.
    pub fn print(&mut self, bytes: impl AsRef<[u8]>) {
        self.output.extend(bytes.as_ref());
    }

    /// What the stand-ins have printed since this was last called.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Machine").field("cpu", &self.cpu()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Snapshot").field("cpu", &self.cpu).finish_non_exhaustive()
    }
}
