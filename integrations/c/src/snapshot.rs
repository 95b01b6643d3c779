//! Going back in time.

use flinders::Snapshot;
use flinders_assets::Saved;

use crate::boundary::{put_bytes, slice};
use crate::handle::Handle;
use crate::status::{FlnStatus, guard};
use crate::world::{FlnWorld, Hosted};

/// A world's state at one moment.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnSnapshot {
    id: u64,
}

handle!(FlnSnapshot, Snapshot, "snapshot");

/// Takes a new snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_snapshot_create(world: FlnWorld, snapshot: *mut FlnSnapshot) -> FlnStatus {
    unsafe { FlnSnapshot::create(snapshot, || world.run(|world| Ok(world.snapshot()))) }
}

/// Overwrites a snapshot, with no allocation once it has held as much.
#[unsafe(no_mangle)]
pub extern "C" fn fln_snapshot_update(snapshot: FlnSnapshot, world: FlnWorld) -> FlnStatus {
    guard(|| {
        world.with(|hosted| {
            snapshot.with(|snapshot| {
                hosted.world.snapshot_into(snapshot);
                Ok(())
            })
        })
    })
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn fln_snapshot_destroy(snapshot: FlnSnapshot) -> FlnStatus {
    snapshot.destroy()
}

/// Makes a world what a snapshot was taken of. Forget the ids that it gave out since: it will give them again.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_restore(world: FlnWorld, snapshot: FlnSnapshot) -> FlnStatus {
    guard(|| {
        world.with(|Hosted { world, events }| {
            snapshot.with(|snapshot| {
                world.restore(snapshot);
                events.gather(world);
                Ok(())
            })
        })
    })
}

/// Writes a snapshot as the bytes of a saved world, which holds its own meshes and loads on any machine.
/// `count` gets their number, even if it is more than `capacity`, which is `FLN_ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_snapshot_encode(
    snapshot: FlnSnapshot,
    bytes: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    guard(|| unsafe { put_bytes(&Saved::from(snapshot.get()?).to_bytes()?, bytes, capacity, count) })
}

/// Makes a snapshot from the bytes of a saved world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_snapshot_decode(bytes: *const u8, count: usize, snapshot: *mut FlnSnapshot) -> FlnStatus {
    unsafe { FlnSnapshot::create(snapshot, || Ok(Saved::world_from_bytes(slice(bytes, count, "bytes")?)?)) }
}
