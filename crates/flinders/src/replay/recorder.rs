use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};
use core::sync::atomic::{AtomicUsize, Ordering};

use flinders_math::Digester;

use super::{End, Keyframe, Log, Replay};
use crate::stored::{Assets, Store};
use crate::world::{Command, Snapshot, State, World};

/// A seek plays at most this much, which takes a few milliseconds.
const KEYFRAME_SECONDS: u64 = 2;
/// Past this, every other keyframe is dropped and they are taken half as often.
const KEYFRAME_BYTES: usize = 64 << 20;

static RECORDINGS: AtomicUsize = AtomicUsize::new(0);

/// A world's recorder, if it has one. A clone of the world has none.
#[derive(Default)]
pub(crate) struct Recording(pub Option<Box<Recorder>>);

impl Clone for Recording {
    fn clone(&self) -> Self {
        Self(None)
    }
}

pub(crate) struct Recorder {
    log: Log,
    /// Tells this recording from every other.
    identity: usize,
    /// For each moment, a number that no other has had, even in a future that was cut off.
    serials: Vec<u64>,
    last_serial: u64,
    steps_between_keyframes: u64,
}

/// Where in a recording a snapshot was taken.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    recording: usize,
    moment: usize,
    serial: u64,
    end_count: usize,
    /// As it was then: [`World::end_frame`] may have moved it since.
    last_end: End,
}

impl World {
    /// Starts to record every command from here on, and drops any recording in progress.
    ///
    /// A [`restore`](Self::restore) cuts the abandoned future out of the recording, so a game with
    /// rollback records only what finally happened. Recording allocates, and hashes each step. A
    /// clone of the world does not record.
    pub fn start_recording(&mut self) {
        let log = Log {
            revision: Self::REVISION,
            first_step: self.steps(),
            assets: Assets::default(),
            commands: Vec::new(),
            ends: vec![End { moment: 0, hash: self.hash() }],
            keyframes: vec![Keyframe::new(0, self.state.clone())],
        };
        let identity = RECORDINGS.fetch_add(1, Ordering::Relaxed);
        let steps_between_keyframes = KEYFRAME_SECONDS * u64::from(self.step_rate());
        let recorder = Recorder { log, identity, serials: vec![0], last_serial: 0, steps_between_keyframes };
        self.recording.0 = Some(Box::new(recorder));
    }

    /// Makes the commands since the last step count as part of it in the recording, if there is one.
    ///
    /// A replay stops straight after each step. A host that goes on to react to the events, or to set
    /// its own state, calls this when it has, so that the replay stops where the host's frames did.
    pub fn end_frame(&mut self) {
        if let Some(recorder) = &mut self.recording.0
            && recorder.last_end().moment != recorder.moment()
        {
            recorder.log.ends.pop();
            recorder.end(&self.state);
        }
    }

    /// All that has been recorded up to the last step, if it is recording. The recording goes on.
    pub fn replay(&self) -> Option<Replay> {
        self.recording.0.as_ref().map(|recorder| finish(recorder.log.clone()))
    }

    /// Ends the recording, if there is one, and gives it.
    pub fn stop_recording(&mut self) -> Option<Replay> {
        self.recording.0.take().map(|recorder| finish(recorder.log))
    }
}

fn finish(mut log: Log) -> Replay {
    log.cut(log.ends.last().map_or(0, |end| end.moment as usize));
    Replay(Arc::new(log))
}

impl Log {
    fn cut(&mut self, moment: usize) {
        self.commands.truncate(moment);
        self.keyframes.truncate(self.keyframes.partition_point(|keyframe| keyframe.moment <= moment as u64));
    }
}

impl Recording {
    pub(crate) fn mark(&self) -> Option<Mark> {
        let recorder = self.0.as_ref()?;
        Some(recorder.mark(recorder.log.commands.len(), recorder.log.ends.len()))
    }
}

impl Recorder {
    fn moment(&self) -> u64 {
        self.log.commands.len() as u64
    }

    fn last_end(&self) -> End {
        self.log.ends[self.log.ends.len() - 1]
    }

    fn mark(&self, moment: usize, end_count: usize) -> Mark {
        let (serial, last_end) = (self.serials[moment], self.log.ends[end_count - 1]);
        Mark { recording: self.identity, moment, serial, end_count, last_end }
    }

    fn end(&mut self, state: &State) {
        self.log.ends.push(End { moment: self.moment(), hash: Digester::of(state) });
    }

    fn push(&mut self, command: Option<&Command>) {
        let stored = command.map(|command| command.store(&mut self.log.assets));
        self.log.commands.push(stored);
        self.last_serial += 1;
        self.serials.push(self.last_serial);
    }

    /// Notes a command that has led to `state`.
    pub(crate) fn note(&mut self, command: &Command, state: &State) {
        self.push(Some(command));
        if let Command::Step(_) = command {
            self.end(state);
            if (self.log.ends.len() as u64 - 1).is_multiple_of(self.steps_between_keyframes) {
                self.add_keyframe(state);
                self.thin_keyframes();
            }
        }
    }

    /// Cuts the recording back to a snapshot, or jumps to one that is not in its past.
    pub(crate) fn note_restore(&mut self, snapshot: &Snapshot) {
        let is_in_past =
            |mark: &Mark| mark.recording == self.identity && self.serials.get(mark.moment) == Some(&mark.serial);
        let by_hash = || {
            let hash = snapshot.hash();
            let index = self.log.ends.iter().rposition(|end| end.hash == hash)?;
            Some(self.mark(self.log.ends[index].moment as usize, index + 1))
        };
        if let Some(mark) = snapshot.mark.filter(is_in_past).or_else(by_hash) {
            self.log.cut(mark.moment);
            self.serials.truncate(mark.moment + 1);
            self.log.ends.truncate(mark.end_count - 1);
            self.log.ends.push(mark.last_end);
        } else {
            self.push(None);
            self.add_keyframe(&snapshot.state);
        }
    }

    fn add_keyframe(&mut self, state: &State) {
        self.log.keyframes.push(Keyframe::new(self.moment(), state.clone()));
    }

    fn thin_keyframes(&mut self) {
        let Log { keyframes, commands, .. } = &mut self.log;
        let is_spare = |keyframe: &Keyframe| keyframe.moment > 0 && commands[keyframe.moment as usize - 1].is_some();
        let sizes =
            || keyframes.iter().filter(|keyframe| is_spare(keyframe)).map(|keyframe| keyframe.world.size_in_bytes());
        if sizes().sum::<usize>() > KEYFRAME_BYTES && sizes().count() > 1 {
            let mut is_kept = true;
            keyframes.retain(|keyframe| {
                is_kept ^= is_spare(keyframe);
                is_kept || !is_spare(keyframe)
            });
            self.steps_between_keyframes *= 2;
        }
    }
}
