//! How the grit's cost grows with the work.

use anyhow::Result;

use crate::debris::{Debris, PIECES, STEPS};
use crate::report::{Report, figure};

pub fn run(report: &mut Report) -> Result<()> {
    let sizes = [(PIECES, 1, 64, 5), (PIECES, 10, 64, 3), (PIECES, 100, 64, 1), (PIECES, 1, 204, 5), (1000, 1, 64, 5)];
    for (pieces, plates, cells, turns) in sizes {
        let debris = Debris::cut_into(pieces, plates, cells)?;
        let mut bytes = 0;
        let [time] = report.best_of(
            turns,
            [&mut || {
                let mut world = debris.world()?;
                let time = debris.run(&mut world, STEPS);
                bytes = world.snapshot().size_in_bytes();
                time
            }],
        )?;
        report.note(format!(
            "{} pieces on {} triangles: {} ns a piece-step, and {} bytes of state a piece.",
            debris.pieces(),
            debris.terrain.triangles.len(),
            figure(debris.nanoseconds_each(time)),
            bytes / debris.pieces(),
        ));
    }
    let debris = Debris::new(1, 64)?;
    let mut world = debris.world()?;
    debris.run(&mut world, 300)?;
    report.note(format!("After 5 seconds {} of {} pieces are asleep.", world.resting_count(), debris.pieces()));
    Ok(())
}
