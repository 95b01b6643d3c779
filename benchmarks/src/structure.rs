//! A hit on a standing wall.

use anyhow::{Context, Result, ensure};
use flinders::{Blow, ColliderDef, CutDef, DrawList, Fracture, Mesh, ObjectDef, StructureDef, Substance, World};

use crate::report::{Report, figure, seconds};

pub fn run(report: &mut Report) -> Result<()> {
    for (pieces, size) in [(500, [6.0, 3.0, 0.2]), (5000, [30.0, 6.0, 0.2])] {
        let bricks = CutDef::default().made_of(Substance::brickwork()).pieces(pieces);
        let wall = Fracture::new(&Mesh::cuboid(size)?, &bricks)?;
        let (def, foot) = (ObjectDef::breakable(&wall).structure(StructureDef::default()), -size[1] / 2.0);
        let mut best = [f64::INFINITY; 4];
        for _ in 0..report.turns(7) {
            let (mut world, mut list, mut added) = (World::default(), DrawList::default(), None);
            world.add_collider(&ColliderDef::floor(foot))?;
            let adding = seconds(|| added = world.add_object(&def).ok());
            world.step();
            let [middle, low] = [[1.0, foot + 1.6], [-2.0, foot + 0.2]]
                .map(|[x, y]| seconds(|| _ = world.hit([x, y, 0.1], [0.0, 0.0, -1.0], &Blow::default())));
            let drawing = seconds(|| world.draw(&mut list));
            let left = added.and_then(|object| world.remains(object)).context("the wall has gone")?.share();
            ensure!((0.9..1.0).contains(&left), "{left} of the wall stands");
            best = [0, 1, 2, 3].map(|index| best[index].min([adding, middle, low, drawing][index]));
        }
        let ([adding, middle, low, drawing], count) = (best.map(|time| figure(time * 1e3)), wall.pieces().len());
        report.note(format!(
            "A wall of {count} pieces: a hit in its middle takes {middle} ms and one at its foot {low} ms, with their chips. \
             Its next drawing takes {drawing} ms, and adding it {adding} ms."
        ));
    }
    Ok(())
}
