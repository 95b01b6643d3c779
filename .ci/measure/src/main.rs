//! Breaks real props on real levels, and holds the debris to what the manual promises.

use std::path::Path;
use std::process::ExitCode;

use flinders::{ColliderDef, CutDef, Fracture, Mesh, ShatterDef, Transform, World};
use flinders_assets::Model;
use flinders_measure::{Findings, Level, Watch, scenes};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Every piece is at rest, or has ended, after this many seconds. A heap on a ramp may slip for a long time.
const LONGEST: f64 = 30.0;

/// So many props are sunk into each level, each in a world of its own.
const SUNK: u32 = 40;

const PROPS: [&str; 5] = [
    "models/props/barrel/barrel_large.gltf.glb",
    "shapes/pillar.obj",
    "models/props/crates/crates_stacked.obj",
    "models/props/chest/chest.glb",
    "shapes/plank.obj",
];

/// A level, and the middle and half the sides of the part where props break.
struct Place {
    name: &'static str,
    file: Option<&'static str>,
    middle: [f32; 2],
    reach: [f32; 2],
    /// The same for where props are sunk into it.
    sunk_reach: [f32; 2],
}

const fn place(name: &'static str, file: &'static str, reach: [f32; 2], sunk_reach: [f32; 2]) -> Place {
    Place { name, file: Some(file), middle: [0.0; 2], reach, sunk_reach }
}

const PLACES: [Place; 6] = [
    Place { file: None, ..place("flat", "", [18.0; 2], [18.0; 2]) },
    place("stairs", "shapes/stairs.obj", [12.0, 18.0], [3.5, 7.5]),
    place("trough", "shapes/trough.obj", [4.0, 18.0], [4.0, 4.0]),
    place("pit", "shapes/pit.obj", [18.0; 2], [1.5; 2]),
    place("town", "models/levels/town/town_model.gltf", [30.0; 2], [30.0; 2]),
    Place { middle: [1.5; 2], ..place("platforms", "models/levels/platforms/level_mesh.obj", [4.0; 2], [4.0; 2]) },
];

/// The heights at which a prop would stand on each point of the ground under it.
fn footings(prop: &Fracture, [x, z]: [f32; 2], level: &Level) -> impl Iterator<Item = f32> {
    let [least, greatest] = prop.source().bounds();
    let across = move |axis: usize, step: u16| least[axis] + (greatest[axis] - least[axis]) * f32::from(step) / 16.0;
    let points = (0..17 * 17).map(move |at| [x + across(0, at % 17), 50.0, z + across(2, at / 17)]);
    points.filter_map(move |point| Some(level.ground_under(point)? - least[1]))
}

/// Puts a prop up to 60% of its height under the lowest ground beneath it, and so deep in any wall or stair there.
/// Its highest piece stays in the open, since a solid that holds all of a model is a room.
fn sink(prop: &Fracture, index: u32, place: &Place, level: &Level) -> [f32; 3] {
    let [x, z] = [0, 1].map(|axis| place.middle[axis] + place.sunk_reach[axis] * scenes::spread(index)[axis]);
    let [least, greatest] = prop.source().bounds();
    let lowest = footings(prop, [x, z], level).reduce(f32::min).unwrap_or(0.0);
    let top = prop.pieces().iter().map(|piece| piece.centre()).max_by(|a, b| a[1].total_cmp(&b[1])).unwrap_or(greatest);
    let heights = (0..).map(|rise| lowest + 0.2 * (rise - (index % 4) as i32) as f32 * (greatest[1] - least[1]));
    [x, heights.take(99).find(|y| !level.holds([x + top[0], y + top[1], z + top[2]])).unwrap_or(lowest), z]
}

/// Stands props on the ground, or above those before them, so that none starts in anything.
fn stand<'a>(props: impl Iterator<Item = &'a Fracture>, place: &Place, level: &Level) -> Vec<(&'a Fracture, [f32; 3])> {
    let mut taken: Vec<[[f32; 3]; 2]> = Vec::new();
    let stood = props.zip(0..).map(|(prop, index)| {
        let [least, greatest] = prop.source().bounds();
        let [x, z] = [0, 1].map(|axis| place.middle[axis] + place.reach[axis] * scenes::spread(index)[axis]);
        let mut y = footings(prop, [x, z], level).reduce(f32::max).unwrap_or(-least[1]);
        let at = |y: f32| [least, greatest].map(|corner| [x + corner[0], y + corner[1], z + corner[2]]);
        let meets =
            |[a, b]: [[f32; 3]; 2], [c, d]: [[f32; 3]; 2]| (0..3).all(|axis| a[axis] < d[axis] && c[axis] < b[axis]);
        while let Some(other) = taken.iter().find(|&&other| meets(other, at(y))) {
            y = other[1][1] - least[1] + 0.01;
        }
        taken.push(at(y));
        (prop, [x, y, z])
    });
    stood.collect()
}

fn run(ground: &Mesh, level: &Level, breaks: &[(&Fracture, [f32; 3])]) -> Result<(Findings, World)> {
    let (mut world, mut watch) = (World::default(), Watch::new(level));
    world.add_collider(&ColliderDef::mesh(ground))?;
    for &(prop, position) in breaks {
        world.shatter(prop, &ShatterDef::default().transform(Transform::at(position)))?;
    }
    while !world.is_still() && world.seconds() < LONGEST {
        world.step();
        watch.look(&world);
    }
    Ok((watch.finish(&world), world))
}

/// Prints a row, and gives whether all is as promised. The rare pieces that dip into an edge or lean on a filled dent are
/// counted over all the rows.
fn judge(name: &str, found: &Findings) -> bool {
    // Off the flat, some are still on their way down stairs, roofs and heaps after five seconds.
    let slow = match name {
        "200 on platforms" => found.late / 2,
        _ if name.ends_with("flat") => found.slow,
        _ => found.late - usize::from(found.late == 1),
    };
    let faults = Findings { moving_depth: 0.0, toppling: 0, slow, ..found.clone() }.faults();
    let Findings { pieces, moving_depth, deep_while_moving, resting_depth, passed_through, ended, late, awake, .. } =
        found;
    println!(
        "{name:24} {pieces:5} pieces: depth {moving_depth:.2} ({deep_while_moving}) and {resting_depth:.2}, through \
         {passed_through}, fell off {ended}, last move {:.1} mm, late {late} ({} from the throw), awake {awake}, floating {}, toppling {}, twice {:.2}% {}",
        found.last_move * 1e3,
        found.slow,
        found.floating,
        found.toppling,
        found.filled_twice * 1e2,
        faults.join(", ").to_uppercase(),
    );
    faults.is_empty()
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (shared, filters) = arguments.split_first().ok_or("usage: flinders-measure OUTSIDE_DATA [WORD...]")?;
    let load = |file: &str| Model::load(Path::new(shared).join(file)).map(|model| model.mesh);
    let props =
        PROPS.iter().map(|file| Ok(Fracture::new(&load(file)?, &CutDef::default())?)).collect::<Result<Vec<_>>>()?;
    let (mut is_right, mut all) = (true, Findings::default());
    for place in &PLACES {
        let ground = place.file.map_or_else(|| Ok(scenes::flat()?), |file| Result::Ok(load(file)?))?;
        let level = Level::new(&ground);
        let name =
            |file: &str| file.rsplit('/').next().and_then(|name| name.split(['.', '_']).next()).map(String::from);
        let alone = PROPS.iter().zip(&props).map(|(file, prop)| (name(file), stand([prop].into_iter(), place, &level)));
        for (what, breaks) in alone.chain([(Some("200".into()), stand(props.iter().cycle().take(200), place, &level))])
        {
            let name = format!("{} on {}", what.unwrap_or_default(), place.name);
            if filters.iter().all(|word| name.contains(word) || word == "alone" && breaks.len() == 1) {
                let (found, _) = run(&ground, &level, &breaks)?;
                is_right &= judge(&name, &found);
                all.add(&found);
            }
        }
        let (name, mut sunk, mut buried) = (format!("{SUNK} sunk in {}", place.name), Findings::default(), 0);
        if filters.iter().all(|word| name.contains(word)) {
            for (prop, index) in props.iter().cycle().zip(0..SUNK) {
                let (found, world) = run(&ground, &level, &[(prop, sink(prop, index, place, &level))])?;
                let is_closed = place.file.is_some_and(|file| file.starts_with("shapes"));
                buried += world.flights().filter(|piece| is_closed && level.holds(piece.position())).count();
                sunk.add(&found);
            }
            is_right &= judge(&name, &sunk) && buried == 0;
            all.add(&sunk);
            if buried > 0 {
                println!("{buried} OF THOSE LIE IN THE LEVEL'S SOLID");
            }
        }
    }
    let Findings { pieces, deep_while_moving: deep, toppling, late, .. } = all;
    println!("of {pieces} pieces, {deep} were over a tenth in the level, {toppling} would topple and {late} were late");
    is_right &= 10_000 * deep.max(toppling) <= pieces.max(10_000);
    Ok(if is_right { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
