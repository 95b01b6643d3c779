//! The PS2's threads and semaphores. The ready thread with the lowest number for its priority runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Body, Call};
use crate::cpu::{GP, Pipeline, RA, Registers, SP, V0, extend};
use crate::{Cause, Error, Machine};

/// The thread in which the host's calls run.
const MAIN: u32 = 1;
/// Of threads, and of semaphores.
const MOST: u32 = 256;
const PRIORITIES: u32 = 128;
const FAILED: u32 = u32::MAX;
/// What the kernel keeps at the top of a thread's stack.
const SAVED_REGISTERS: u32 = 0x2a0;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Dormant,
    Ready,
    Asleep,
    Waiting(u32),
}

#[derive(Clone, Default)]
struct Thread {
    /// Its function, its stack, the size of that, its `$gp` and its first priority.
    definition: [u32; 5],
    priority: u32,
    state: State,
    suspended: bool,
    wakeups: u32,
    /// Its place in the queue that it is in.
    ticket: u64,
    /// Where it goes on, while another runs.
    context: Option<(u32, Arc<Registers>)>,
}

#[derive(Clone)]
pub(crate) struct Threads {
    threads: BTreeMap<u32, Thread>,
    /// Each one's count, and the limit and first count that it was made with.
    semaphores: BTreeMap<u32, [u32; 3]>,
    /// Those that were not made here, and have been taken.
    held: Vec<u32>,
    current: u32,
    tickets: u64,
}

impl Default for Threads {
    fn default() -> Self {
        let threads = [(MAIN, Thread { state: State::Ready, ..Thread::default() })].into();
        Self { threads, semaphores: BTreeMap::new(), held: Vec::new(), current: MAIN, tickets: 0 }
    }
}

impl Threads {
    /// Puts a thread at the back of the queue for a state.
    fn enqueue(&mut self, id: u32, state: State) -> Option<u32> {
        self.tickets += 1;
        self.threads.get_mut(&id).map(|thread| (thread.state, thread.ticket) = (state, self.tickets)).map(|()| id)
    }

    fn first(&self, wanted: impl Fn(&Thread) -> bool) -> Option<u32> {
        self.threads
            .iter()
            .filter(|(_, thread)| wanted(thread))
            .min_by_key(|(_, thread)| thread.ticket)
            .map(|(&id, _)| id)
    }

    fn next(&self) -> Option<u32> {
        let ready = self.threads.iter().filter(|(_, thread)| thread.state == State::Ready && !thread.suspended);
        ready.min_by_key(|(_, thread)| (thread.priority, thread.ticket)).map(|(&id, _)| id)
    }

    fn or_current(&self, id: u32) -> u32 {
        if id == 0 { self.current } else { id }
    }

    fn started(&mut self, id: u32) -> Option<&mut Thread> {
        self.threads.get_mut(&id).filter(|thread| thread.state != State::Dormant)
    }

    fn other(&mut self, id: u32) -> Option<&mut Thread> {
        let current = self.current;
        self.started(id).filter(|_| id != current)
    }

    fn stop(&mut self, id: u32) -> Option<u32> {
        let thread = self.started(id)?;
        *thread = Thread { definition: thread.definition, priority: thread.definition[4], ..Thread::default() };
        Some(id)
    }

    fn delete(&mut self, id: u32) -> Option<u32> {
        self.threads.get(&id).filter(|thread| thread.state == State::Dormant)?;
        self.threads.remove(&id).map(|_| id)
    }

    fn change_priority(&mut self, id: u32, priority: u32) -> Option<u32> {
        let id = self.or_current(id);
        let thread = self.started(id).filter(|_| priority < PRIORITIES)?;
        let (old, ready) = (std::mem::replace(&mut thread.priority, priority), thread.state == State::Ready);
        ready.then(|| self.enqueue(id, State::Ready));
        Some(old)
    }

    fn rotate(&mut self, priority: u32) -> Option<u32> {
        self.first(|thread| (thread.priority, thread.state, thread.suspended) == (priority, State::Ready, false))
            .map(|id| self.enqueue(id, State::Ready));
        (priority < PRIORITIES).then_some(priority)
    }

    fn sleep(&mut self) -> Option<u32> {
        let id = self.current;
        let thread = self.started(id)?;
        let woken = thread.wakeups.checked_sub(1).map(|left| thread.wakeups = left);
        woken.map(|()| id).or_else(|| self.enqueue(id, State::Asleep))
    }

    fn wake(&mut self, id: u32) -> Option<u32> {
        let thread = self.other(id)?;
        if thread.state == State::Asleep {
            return self.enqueue(id, State::Ready);
        }
        thread.wakeups = thread.wakeups.saturating_add(1);
        Some(id)
    }

    fn set_suspended(&mut self, id: u32, suspended: bool) -> Option<u32> {
        let thread = self.started(id).filter(|thread| thread.suspended != suspended)?;
        thread.suspended = suspended;
        if thread.state == State::Ready { self.enqueue(id, State::Ready) } else { Some(id) }
    }

    /// Ends a wait with a failure.
    fn release(&mut self, id: u32) -> Option<u32> {
        let thread = self.other(id).filter(|thread| thread.state != State::Ready)?;
        thread.context.iter_mut().for_each(|(_, registers)| Arc::make_mut(registers).low[V0] = extend(FAILED));
        self.enqueue(id, State::Ready)
    }

    /// A semaphore that was not made here is a dump's, or that of startup code which has not run. Most are locks, so it is taken for one.
    fn take(&mut self, id: u32, waits: bool) -> Option<u32> {
        match self.semaphores.get_mut(&id) {
            Some([count, ..]) if *count > 0 => *count -= 1,
            None if !self.held.contains(&id) => self.held.extend((1..MOST).contains(&id).then_some(id)),
            _ => drop(self.enqueue(Some(self.current).filter(|_| waits)?, State::Waiting(id))),
        }
        Some(id)
    }

    fn signal(&mut self, id: u32) -> Option<u32> {
        match (self.first(|thread| thread.state == State::Waiting(id)), self.semaphores.get_mut(&id)) {
            (Some(waiter), _) => drop(self.enqueue(waiter, State::Ready)),
            (None, Some([count, ..])) => *count = count.saturating_add(1),
            (None, None) => self.held.retain(|&held| held != id),
        }
        Some(id)
    }

    fn delete_semaphore(&mut self, id: u32) -> Option<u32> {
        while self.first(|thread| thread.state == State::Waiting(id)).and_then(|waiter| self.release(waiter)).is_some()
        {
        }
        self.semaphores.remove(&id);
        Some(id)
    }
}

fn threads(machine: &mut Machine) -> &mut Threads {
    Arc::make_mut(machine.threads.get_or_insert_default())
}

/// For a call that takes at most two numbers, and gives -1 if it fails.
fn simple(call: &mut Call, work: fn(&mut Threads, u32, u32) -> Option<u32>) -> Result<u32, Error> {
    let [first, second] = call.words()?;
    Ok(work(threads(call.machine), first, second).unwrap_or(FAILED))
}

fn create_thread(call: &mut Call) -> Result<u32, Error> {
    let [place] = call.words()?;
    let definition: [u32; 5] = call.machine.read(place.wrapping_add(4))?;
    let threads = &mut threads(call.machine).threads;
    let Some(id) = (MAIN + 1..MOST).find(|id| !threads.contains_key(id)) else { return Ok(FAILED) };
    threads.insert(id, Thread { definition, priority: definition[4], ..Thread::default() });
    Ok(id)
}

fn start_thread(call: &mut Call) -> Result<u32, Error> {
    let ([id, argument], mut registers) = (call.words()?, Registers::new(call.machine.cpu()));
    let (end, threads) = (call.machine.core.memory.map.kernel_entries().start, threads(call.machine));
    let Some(thread) = threads.threads.get_mut(&id).filter(|thread| thread.state == State::Dormant) else {
        return Ok(FAILED);
    };
    let [function, stack, size, globals, _] = thread.definition;
    for (number, value) in
        [(4, argument), (GP, globals), (SP, stack.wrapping_add(size).wrapping_sub(SAVED_REGISTERS) & !15), (RA, end)]
    {
        registers.low[number] = extend(value);
    }
    thread.context = Some((function, Arc::new(registers)));
    Ok(threads.enqueue(id, State::Ready).unwrap_or(FAILED))
}

fn describe_thread(call: &mut Call) -> Result<u32, Error> {
    let ([id, place], threads) = (call.words()?, threads(call.machine));
    let id = threads.or_current(id);
    let Some(thread) = threads.threads.get(&id) else { return Ok(FAILED) };
    let (status, wait, semaphore) = match thread.state {
        State::Dormant => (0x10, 0, 0),
        State::Ready if thread.suspended => (0, 0, 0),
        State::Ready => (if id == threads.current { 1 } else { 2 }, 0, 0),
        State::Asleep => (4, 1, 0),
        State::Waiting(semaphore) => (4, 2, semaphore),
    };
    let status = status | u32::from(thread.suspended) << 3;
    let words = [&[status][..], &thread.definition, &[thread.priority, 0, 0, wait, semaphore, thread.wakeups]].concat();
    if place != 0 {
        call.machine.write_slice(place, &words)?;
    }
    Ok(status)
}

fn create_semaphore(call: &mut Call) -> Result<u32, Error> {
    let [place] = call.words()?;
    let [_, most, first]: [u32; 3] = call.machine.read(place)?;
    let Threads { semaphores, held, .. } = threads(call.machine);
    let Some(id) = (1..MOST).find(|id| !semaphores.contains_key(id) && !held.contains(id)) else { return Ok(FAILED) };
    semaphores.insert(id, [first, most, first]);
    Ok(id)
}

fn describe_semaphore(call: &mut Call) -> Result<u32, Error> {
    let ([id, place], threads) = (call.words()?, threads(call.machine));
    let Some(&[count, most, first]) = threads.semaphores.get(&id) else { return Ok(FAILED) };
    let waiting = threads.threads.values().filter(|thread| thread.state == State::Waiting(id)).count() as u32;
    call.machine.write(place, &[count, most, first, waiting]).map(|()| id)
}

/// The second number of each pair is the call from an interrupt handler.
pub(super) fn system_call(number: u32) -> Option<(&'static str, Body)> {
    Some(match number {
        0x20 => ("CreateThread", create_thread),
        0x21 => ("DeleteThread", |call| simple(call, |all, id, _| all.delete(id))),
        0x22 => ("StartThread", start_thread),
        0x23 => ("ExitThread", |call| simple(call, |all, _, _| all.stop(all.current))),
        0x24 => {
            ("ExitDeleteThread", |call| simple(call, |all, _, _| all.stop(all.current).and_then(|id| all.delete(id))))
        }
        0x25 | 0x26 => {
            ("TerminateThread", |call| simple(call, |all, id, _| all.stop(Some(id).filter(|&id| id != all.current)?)))
        }
        0x29 | 0x2a => ("ChangeThreadPriority", |call| simple(call, Threads::change_priority)),
        0x2b | 0x2c => ("RotateThreadReadyQueue", |call| simple(call, |all, priority, _| all.rotate(priority))),
        0x2d | 0x2e => ("ReleaseWaitThread", |call| simple(call, |all, id, _| all.release(id))),
        0x2f => ("GetThreadId", |call| simple(call, |all, _, _| Some(all.current))),
        0x30 | 0x31 => ("ReferThreadStatus", describe_thread),
        0x32 => ("SleepThread", |call| simple(call, |all, _, _| all.sleep())),
        0x33 | 0x34 => ("WakeupThread", |call| simple(call, |all, id, _| all.wake(id))),
        0x35 | 0x36 => ("CancelWakeupThread", |call| {
            simple(call, |all, id, _| Some(std::mem::take(&mut all.started(id)?.wakeups)))
        }),
        0x37 | 0x38 => ("SuspendThread", |call| simple(call, |all, id, _| all.set_suspended(id, true))),
        0x39 | 0x3a => ("ResumeThread", |call| {
            simple(call, |all, id, _| all.other(id).map(drop).and_then(|()| all.set_suspended(id, false)))
        }),
        0x40 => ("CreateSema", create_semaphore),
        0x41 | 0x49 => ("DeleteSema", |call| simple(call, |all, id, _| all.delete_semaphore(id))),
        0x42 | 0x43 => ("SignalSema", |call| simple(call, |all, id, _| all.signal(id))),
        0x44 => ("WaitSema", |call| simple(call, |all, id, _| all.take(id, true))),
        0x45 | 0x46 => ("PollSema", |call| simple(call, |all, id, _| all.take(id, false))),
        0x47 | 0x48 => ("ReferSemaStatus", describe_semaphore),
        _ => return None,
    })
}

impl Machine {
    /// Whether no thread but the one that the host called in could go on.
    pub(super) fn is_last_thread(&self) -> bool {
        self.threads.as_ref().is_none_or(|all| {
            all.threads.iter().all(|(&id, thread)| id == all.current || thread.state != State::Ready)
                && all.current == MAIN
        })
    }

    /// Whatever thread an earlier call ended in is over, and the new one runs in the main thread.
    #[inline]
    pub(crate) fn enter_main_thread(&mut self) {
        if self.threads.as_ref().is_some_and(|all| all.current != MAIN || all.next() != Some(MAIN)) {
            let all = threads(self);
            Some(std::mem::replace(&mut all.current, MAIN)).filter(|&id| id != MAIN).map(|id| all.stop(id));
            let main = all.threads.entry(MAIN).or_default();
            (main.state, main.suspended, main.context) = (State::Ready, false, None);
        }
    }

    /// A thread has returned from its function.
    pub(crate) fn end_thread(&mut self) -> Result<(), Error> {
        let all = threads(self);
        all.stop(all.current);
        self.switch_threads()
    }

    pub(super) fn switch_threads(&mut self) -> Result<(), Error> {
        let all = Arc::make_mut(self.threads.get_or_insert_default());
        let Some(next) = all.next() else {
            // A program whose main thread has exited is over once the others have had their turns.
            if all.started(MAIN).is_none() {
                self.core.pipeline = Pipeline::at(self.core.memory.map.return_address());
                return Ok(());
            }
            return Err(
                Cause::EndlessWait("a semaphore or a wake-up: every thread waits, and no interrupt comes").into()
            );
        };
        let previous = std::mem::replace(&mut all.current, next);
        if let Some((pc, registers)) = all.threads.get_mut(&next).and_then(|thread| thread.context.take()) {
            let saved = (self.core.pipeline.pc, Arc::new(self.core.registers.clone()));
            all.started(previous).into_iter().for_each(|thread| thread.context = Some(saved.clone()));
            self.core.registers.switch_to(&registers);
            self.core.pipeline = Pipeline::at(pc);
        }
        Ok(())
    }
}
