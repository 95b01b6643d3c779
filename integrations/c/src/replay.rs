//! Recording a run, and playing it again.

use flinders::ReplayPlayer;
use flinders_assets::Saved;

use crate::boundary::{Out, put_bytes, slice};
use crate::handle::Handle;
use crate::status::{FLN_ERROR_FILE, FLN_ERROR_INVALID, FlnStatus, fail, guard};
use crate::world::{FlnWorld, Hosted};

/// A recorded run.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnReplay {
    id: u64,
}

handle!(FlnReplay, ReplayPlayer, "replay");

/// What a replay holds.
#[repr(C)]
pub struct FlnReplayInfo {
    first_step: u64,
    last_step: u64,
    /// If `has_mismatch`, the earliest step played so far at which the world was not as it was recorded.
    first_mismatch: u64,
    has_mismatch: bool,
}

/// Starts to record all that is done to a world, and drops any recording in progress. A restore cuts the abandoned future out.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_start_recording(world: FlnWorld) -> FlnStatus {
    guard(|| {
        world.run(|world| {
            world.start_recording();
            Ok(())
        })
    })
}

/// Ends the recording, and makes a replay of it up to the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_stop_recording(world: FlnWorld, replay: *mut FlnReplay) -> FlnStatus {
    let stop = || {
        let replay = world.run(|world| Ok(world.stop_recording()))?;
        Ok(ReplayPlayer::new(&replay.ok_or_else(|| fail(FLN_ERROR_INVALID, "the world is not recording"))?))
    };
    unsafe { FlnReplay::create(replay, stop) }
}

/// Makes a world what the recorded one was after a step, or at the nearer end. The next step is the quickest to reach.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_seek(world: FlnWorld, replay: FlnReplay, step: u64) -> FlnStatus {
    guard(|| {
        world.with(|Hosted { world, events }| {
            replay.with(|player| {
                player.seek(step);
                world.restore(&player.world().snapshot());
                events.gather(world);
                Ok(())
            })
        })
    })
}

/// Describes a replay. `size` is `sizeof *info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_replay_info(replay: FlnReplay, info: *mut FlnReplayInfo, size: usize) -> FlnStatus {
    let describe = |player: &mut ReplayPlayer| {
        let ((first_step, last_step), mismatch) = (player.replay().steps().into_inner(), player.first_mismatch());
        Ok(FlnReplayInfo {
            first_step,
            last_step,
            first_mismatch: mismatch.unwrap_or(0),
            has_mismatch: mismatch.is_some(),
        })
    };
    guard(|| unsafe { Out::sized(info, size, "info") }?.put(replay.with(describe)?))
}

/// Writes the bytes of a `.freplay` file, as `fln_snapshot_encode` does those of a saved world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_replay_encode(
    replay: FlnReplay,
    bytes: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    guard(|| {
        let saved = Saved::Replay(replay.with(|player| Ok(player.replay().clone()))?);
        unsafe { put_bytes(&saved.to_bytes()?, bytes, capacity, count) }
    })
}

/// Makes a replay from such bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_replay_decode(bytes: *const u8, count: usize, replay: *mut FlnReplay) -> FlnStatus {
    unsafe {
        FlnReplay::create(replay, || match Saved::from_bytes(slice(bytes, count, "bytes")?)? {
            Saved::Replay(replay) => Ok(ReplayPlayer::new(&replay)),
            _ => Err(fail(FLN_ERROR_FILE, "this is a saved world, and not a replay")),
        })
    }
}

/// Frees a replay.
#[unsafe(no_mangle)]
pub extern "C" fn fln_replay_destroy(replay: FlnReplay) -> FlnStatus {
    replay.destroy()
}
