//! Replacing and watching functions, and hooking hardware registers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{Machine, Place, Return, Snapshot};
use crate::cpu::RA;
use crate::game::Paused;
use crate::{Cause, Error, HardwareAccess, Parameters, Returned};

/// What serving a hook counts as against the instruction limit: about its time.
const HOOK_COST: u64 = 32;
const DEEPEST_WATCH: usize = 1 << 16;

type Replacement = dyn FnMut(&mut Machine) -> Result<(), Error>;
type OnReturn = Box<dyn FnOnce(&mut Machine, Return) -> Result<(), Error>>;
type OnEntry = dyn Fn(&mut Machine) -> Result<OnReturn, Error>;

/// When a watcher is being called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// Before the function's first instruction.
    Entry,
    /// After its last.
    Return(Return),
}

/// The states in which a function was entered, for a [`Check`](crate::Check) to start from.
#[derive(Clone, Debug)]
pub struct Captures {
    /// The state when capturing began.
    pub(crate) before: Snapshot,
    pub(crate) calls: Rc<RefCell<Vec<Snapshot>>>,
}

impl Captures {
    /// How many calls have been captured so far.
    pub fn count(&self) -> usize {
        self.calls.borrow().len()
    }
}

#[derive(Clone)]
enum Action {
    Replace(Rc<RefCell<Replacement>>),
    Watch(Rc<OnEntry>),
}

struct Hook {
    overlay: Option<String>,
    action: Action,
}

/// The thread, and whether it has been interrupted. Each has a stack of its own.
type Context = (u32, bool);

/// A watched call that has not yet returned.
struct Pending {
    function: u32,
    return_address: u32,
    stack_pointer: u32,
    context: Context,
    start: u64,
    callbacks: Vec<OnReturn>,
}

#[derive(Default)]
pub(crate) struct Hooks {
    /// By canonical address, oldest first.
    by_address: BTreeMap<u32, Vec<Hook>>,
    pending: Vec<Pending>,
    /// Those of a game, and the pause that they belong to.
    suspended: (Vec<Pending>, Option<Arc<Paused>>),
}

impl Hooks {
    #[inline]
    pub(super) fn forget_returns(&mut self) {
        self.pending.clear();
    }

    pub(crate) fn suspend(&mut self, paused: &Arc<Paused>) {
        self.suspended = (std::mem::take(&mut self.pending), Some(Arc::clone(paused)));
    }

    /// A game that has gone to another state will not return from the calls that were under way.
    pub(crate) fn resume(&mut self, paused: &Arc<Paused>) {
        let (pending, at) = std::mem::take(&mut self.suspended);
        self.pending = if at.is_some_and(|at| Arc::ptr_eq(&at, paused)) { pending } else { Vec::new() };
    }
}

impl Machine {
    /// Runs a closure in place of a function. It takes the function's arguments and gives its result.
    ///
    /// The closure may call guest code, and if it calls the function that it replaces, the original runs.
    ///
    /// ```
    /// # use flinders_oracle::{Cpu, Machine, Symbol};
    /// # let mut machine = Machine::new(Cpu::R3000);
    /// # machine.add_symbols([Symbol::new("ReadPad", 0x8001_0000, 0)]);
    /// machine.hook("ReadPad", |_, port: i32| Ok(if port == 0 { 0x4000_u16 } else { 0 }))?;
    /// assert_eq!(machine.call("ReadPad", 0)?.get::<u16>(), 0x4000);
    /// # Ok::<(), flinders_oracle::Error>(())
    /// ```
    pub fn hook<'a, P: Parameters, R: Returned>(
        &mut self,
        function: impl Into<Place<'a>>,
        mut replacement: impl FnMut(&mut Self, P) -> Result<R, Error> + 'static,
    ) -> Result<(), Error> {
        self.replace(function.into(), move |machine| {
            let result = replacement(machine, machine.parameters()?)?;
            machine.set_result(result.value())
        })
    }

    pub(crate) fn replace(
        &mut self,
        function: Place,
        replacement: impl FnMut(&mut Self) -> Result<(), Error> + 'static,
    ) -> Result<(), Error> {
        self.add_hook(function, Action::Replace(Rc::new(RefCell::new(replacement))))
    }

    /// Calls a closure when a function is entered and when it returns, both times with the arguments that it was given.
    ///
    /// What the closure reads does not count in a [`Report`](crate::Report).
    pub fn watch<'a, P: Parameters + 'static>(
        &mut self,
        function: impl Into<Place<'a>>,
        watcher: impl FnMut(&Self, P, Moment) -> Result<(), Error> + 'static,
    ) -> Result<(), Error> {
        let watcher = Rc::new(RefCell::new(watcher));
        let on_entry = move |machine: &mut Self| {
            let (arguments, watcher) = (machine.parameters()?, Rc::clone(&watcher));
            watcher.borrow_mut()(machine, arguments, Moment::Entry)?;
            let on_return =
                move |machine: &mut Self, result| watcher.borrow_mut()(machine, arguments, Moment::Return(result));
            Ok(Box::new(on_return) as OnReturn)
        };
        self.add_hook(function.into(), Action::Watch(Rc::new(on_entry)))
    }

    /// As [`watch`](Self::watch), for closures that may change the machine or read [`arguments`](Self::arguments) whose
    /// types are known only at run time. The first runs at each entry, and gives the one for that call's return.
    pub fn intercept<'a, F: FnOnce(&mut Self, Return) -> Result<(), Error> + 'static>(
        &mut self,
        function: impl Into<Place<'a>>,
        on_entry: impl Fn(&mut Self) -> Result<F, Error> + 'static,
    ) -> Result<(), Error> {
        let on_entry = move |machine: &mut Self| on_entry(machine).map(|on_return| Box::new(on_return) as OnReturn);
        self.add_hook(function.into(), Action::Watch(Rc::new(on_entry)))
    }

    /// From now on, saves the whole state each time that a function is entered, up to `most` times.
    pub fn capture<'a>(&mut self, function: impl Into<Place<'a>>, most: usize) -> Result<Captures, Error> {
        let captures = Captures { before: self.save(), calls: Rc::default() };
        let calls = Rc::downgrade(&captures.calls);
        let on_entry = move |machine: &mut Self| {
            // The calls that a check makes are not the game's.
            if let Some(calls) = calls.upgrade().filter(|calls| calls.borrow().len() < most && !machine.checking) {
                calls.borrow_mut().push(machine.save());
            }
            Ok(Box::new(|_: &mut Self, _| Ok(())) as OnReturn)
        };
        self.add_hook(function.into(), Action::Watch(Rc::new(on_entry))).map(|()| captures)
    }

    /// Removes a function's replacements, stand-ins, watchers and captures.
    pub fn unhook<'a>(&mut self, function: impl Into<Place<'a>>) -> Result<(), Error> {
        let address = self.core.memory.map.canonical(self.address(function)?);
        self.hooks.by_address.remove(&address);
        Ok(())
    }

    /// Serves reads and writes of `size` bytes of hardware registers. What the closure gives is the value read.
    ///
    /// On a PlayStation, a write goes on to its device, if there is one.
    pub fn hook_hardware(
        &mut self,
        address: u32,
        size: u32,
        hook: impl FnMut(HardwareAccess) -> u128 + 'static,
    ) -> Result<(), Error> {
        if self.core.memory.map.locate(address).is_some() {
            return Err(Error::Invalid(format!("{address:#010x} is memory, not a hardware register")));
        }
        self.core.memory.hook_hardware(address, size, Box::new(hook));
        Ok(())
    }

    fn add_hook(&mut self, function: Place, action: Action) -> Result<(), Error> {
        // By name, a function of an overlay can be hooked before that is loaded.
        let (address, overlay) = match function {
            Place::Name(name) if self.symbols.has(name) => {
                self.symbols.find_anywhere(name).map(|symbol| (symbol.address, symbol.overlay.clone()))?
            }
            _ => (self.address(function)?, None),
        };
        if !address.is_multiple_of(4) {
            return Err(Cause::Unaligned { address, size: 4, access: crate::Access::Execute }.into());
        }
        self.blocks.stop_at(address, &mut self.core.memory);
        let hooks = self.hooks.by_address.entry(self.core.memory.map.canonical(address)).or_default();
        hooks.push(Hook { overlay, action });
        Ok(())
    }

    fn active_hooks(&self, address: u32) -> Vec<Action> {
        let hooks = self.hooks.by_address.get(&self.core.memory.map.canonical(address));
        let visible = hooks.into_iter().flatten().filter(|hook| {
            let overlay = hook.overlay.as_deref();
            let in_game = overlay.filter(|_| self.is_booted()).and_then(|name| self.holds_overlay(name, address));
            in_game.unwrap_or_else(|| self.symbols.is_visible(overlay, address))
        });
        visible.map(|hook| hook.action.clone()).collect()
    }

    pub(crate) fn is_hooked(&self, address: u32) -> bool {
        self.hooks.by_address.contains_key(&self.core.memory.map.canonical(address))
    }

    fn context(&self) -> Context {
        (self.current_thread(), self.core.history.is_in_exception())
    }

    pub(crate) fn is_replaced(&self, address: u32) -> bool {
        self.active_hooks(address).iter().any(|action| matches!(action, Action::Replace(_)))
    }

    /// Says whether a replacement ran.
    pub(super) fn run_hooks(&mut self, pc: u32) -> Result<bool, Error> {
        let actions = self.active_hooks(pc);
        if actions.is_empty() {
            return Ok(false);
        }
        self.charge(HOOK_COST * actions.len() as u64)?;
        self.begin_watches(pc, &actions)?;
        for action in actions.iter().rev() {
            if let Action::Replace(replacement) = action
                && let Ok(mut replacement) = replacement.try_borrow_mut()
            {
                replacement(self)?;
                self.return_to_caller();
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn unseen<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let tracing = self.core.memory.set_tracing(false);
        let outcome = body(self);
        self.core.memory.set_tracing(tracing);
        outcome
    }

    fn begin_watches(&mut self, function: u32, actions: &[Action]) -> Result<(), Error> {
        let (return_address, stack_pointer) = (self.core.registers.low[RA] as u32, self.stack_pointer());
        let same_call = |call: &Pending| {
            (call.function, call.return_address, call.stack_pointer) == (function, return_address, stack_pointer)
        };
        // A loop back to the first instruction is not another call.
        if self.hooks.pending.last().is_some_and(same_call) {
            return Ok(());
        }
        let mut callbacks = Vec::new();
        for action in actions {
            if let Action::Watch(on_entry) = action {
                callbacks.push(self.unseen(|machine| on_entry(machine))?);
            }
        }
        if !callbacks.is_empty() {
            if self.hooks.pending.len() == DEEPEST_WATCH {
                return Err(Cause::Unsupported("watching more than 65,536 calls that have not returned").into());
            }
            self.blocks.stop_at(return_address, &mut self.core.memory);
            self.hooks.pending.push(Pending {
                function,
                return_address,
                stack_pointer,
                context: self.context(),
                start: self.instructions(),
                callbacks,
            });
        }
        Ok(())
    }

    /// Tells the watchers of each call that has just returned. One whose frame is gone was left by a long jump.
    #[inline]
    pub(super) fn finish_watches(&mut self) -> Result<(), Error> {
        if self.hooks.pending.is_empty() {
            return Ok(());
        }
        let (pc, stack_pointer, context) = (self.core.pipeline.pc, self.stack_pointer(), self.context());
        let returned = |call: &Pending| call.return_address == pc && call.stack_pointer == stack_pointer;
        while let Some(index) = self.hooks.pending.iter().rposition(|call| call.context == context)
            && (returned(&self.hooks.pending[index]) || self.hooks.pending[index].stack_pointer < stack_pointer)
        {
            let call = self.hooks.pending.remove(index);
            if returned(&call) {
                let result = self.result_since(call.start);
                self.unseen(|machine| {
                    call.callbacks.into_iter().rev().try_for_each(|callback| callback(machine, result))
                })?;
            }
        }
        Ok(())
    }
}
