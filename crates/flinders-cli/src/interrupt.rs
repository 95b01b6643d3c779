//! Ctrl-C leaves nothing behind.
//!
//! An output has no name on the disk until it is committed, so only committing needs a guard.

use std::sync::Mutex;

use flinders_assets::{Error, OutputFile};

/// What a shell reports for a job that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static COMMITTING: Mutex<()> = Mutex::new(());

/// Puts files in place. An interruption waits until that is done.
pub(crate) fn commit(files: impl IntoIterator<Item = OutputFile>) -> Result<(), Error> {
    let _committing = COMMITTING.lock();
    // It is refused the second time, and where signals are ignored, as under `nohup`. Neither needs it.
    let _ = ctrlc::try_set_handler(|| {
        let _committed = COMMITTING.lock();
        std::process::exit(INTERRUPTED)
    });
    OutputFile::commit_all(files)
}
