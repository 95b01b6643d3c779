//! Each case gives a hash of the hashes of all its steps.

use flinders::track::Track;
use flinders::{
    Blast, Blow, ColliderDef, CutDef, Effect, EmitDef, Fracture, Mesh, ObjectDef, Replay, ReplayPlayer, Rules, Simd,
    StructureDef, Substance, Transform, World, WorldDef,
};
use flinders_assets::{CircuitDef, Model, Saved, SceneFile, Source, TrackFile};
use flinders_demo::{DemoRace, DemoRaceDef};
use flinders_math::Digester;
use flinders_scene::{Game, Round, Smash, SmashDef};

use crate::Result;

const SCENE_SECONDS: f64 = 6.0;
const RACE_STEPS: u32 = 600;
const STEPS: u32 = 120;

/// Plays a replay at every SIMD level that the machine has, and fails unless they agree.
fn at_every_level(replay: &Replay) -> Result<Vec<u64>> {
    let play = |simd| -> Result<Vec<u64>> {
        let (mut player, mut world) = (ReplayPlayer::new(replay), World::new(&WorldDef::default().simd(simd))?);
        world.restore(&player.world().snapshot());
        *player.world_mut() = world;
        Ok(std::iter::from_fn(|| player.step().then(|| player.world().hash())).collect())
    };
    let scalar = play(Simd::OFF)?;
    for simd in Simd::available().into_iter().skip(1) {
        if play(simd)? != scalar {
            return Err(format!("{simd:?} differs from the scalar code").into());
        }
    }
    Ok(scalar)
}

/// Ends a world's recording, and checks that it plays as it ran.
fn finish(world: &mut World) -> Result<u64> {
    let replay = world.stop_recording().ok_or("the world was not recording")?;
    let hashes = at_every_level(&replay)?;
    let is_as_recorded = replay.steps().skip(1).map(|step| replay.hash_at(step)).eq(hashes.iter().copied().map(Some));
    if is_as_recorded { Ok(Digester::of(&hashes)) } else { Err("its replay differs from the run".into()) }
}

fn run_on(mut world: World) -> Result<u64> {
    world.start_recording();
    (0..STEPS).for_each(|_| world.step());
    finish(&mut world)
}

pub(crate) fn scene(name: &str, rules: &Rules) -> Result<u64> {
    let mut scene = SceneFile::read(&Source::memory(), name)?.scene;
    scene.world.rules = rules.clone();
    let mut round = Round::new(Game::new(&scene)?);
    round.game_mut().world_mut().start_recording();
    while round.seconds() < SCENE_SECONDS {
        round.step(None)?;
    }
    finish(round.game_mut().world_mut())
}

pub(crate) fn effect(effect: &Effect, rules: &Rules) -> Result<u64> {
    let mut world = World::new(&WorldDef::default().rules(rules.clone()))?;
    world.add_collider(&ColliderDef::floor(if rules.is_classic() { 1024.0 } else { -0.6 }))?;
    let launch = world.emit(effect, &EmitDef::default())?;
    if !effect.def().classic_layers.is_empty() {
        return run_on(world);
    }
    // The rest are carried and turned, for their ribbons and their flights in local space.
    world.start_recording();
    for step in 0..STEPS {
        if world.is_following(launch) {
            let turn = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.28, 0.0, 0.96], [0.0, 0.6, 0.0, 0.8]][step as usize % 3];
            world.move_emitter(launch, &Transform::new([step as f32 / 64.0, 0.0, 0.0], turn, [1.0; 3]))?;
        }
        world.step();
    }
    finish(&mut world)
}

pub(crate) fn smash(mesh: &Mesh, rules: &Rules) -> Result<u64> {
    let mut def = SmashDef::default();
    def.rules = rules.clone();
    let mut smash = Smash::new(mesh, &def)?;
    smash.strike()?;
    Ok(Digester::of(&(smash.fracture.mesh().key(), run_on(smash.world)?)))
}

/// A wall loses a hole, chips and its foot, and its heap is blown apart.
pub(crate) fn collapse() -> Result<u64> {
    let bricks = Fracture::new(&Mesh::cuboid([1.5, 1.5, 0.2])?, &CutDef::default().made_of(Substance::brickwork()))?;
    let mut world = World::default();
    world.start_recording();
    world.add_collider(&ColliderDef::floor(-0.75))?;
    world.add_object(&ObjectDef::breakable(&bricks).structure(StructureDef::default()))?;
    for [x, y, reach] in [[0.2, 0.3, 0.2], [-0.4, -0.5, 0.5], [0.4, -0.5, 0.5]] {
        world.hit([x, y, 0.1], [0.0, 0.0, -1.0], &Blow::default().reach(reach))?;
        (0..30).for_each(|_| world.step());
    }
    world.blast([0.0, -0.6, 0.3], &Blast::default())?;
    (0..20).for_each(|_| world.step());
    finish(&mut world)
}

pub(crate) fn model(source: &Source, path: &str) -> Result<u64> {
    let model = Model::read(source, path)?;
    let morpher = model.morpher()?.map(|morpher| morpher.key());
    Ok(Digester::of(&(smash(&model.mesh, &Rules::modern())?, morpher)))
}

pub(crate) fn race(track: &Track, rules: &Rules) -> Result<u64> {
    let mut def = DemoRaceDef::default();
    (def.cars, def.laps, def.mishaps, def.classic) = (4, 1, 8, rules.is_classic());
    let mut demo = DemoRace::new(track, &def)?;
    demo.world_mut().start_recording();
    (0..RACE_STEPS).try_for_each(|_| demo.step(None))?;
    Ok(Digester::of(&(demo.hash(), finish(demo.world_mut())?)))
}

pub(crate) fn track(source: &Source, path: &str) -> Result<u64> {
    race(&TrackFile::read(source, path, &CircuitDef::default())?.track, &Rules::modern())
}

pub(crate) fn saved(source: &Source, path: &str) -> Result<u64> {
    match Saved::read(source, path)? {
        Saved::World(snapshot) => run_on(World::from(*snapshot)),
        Saved::Replay(replay) => Ok(Digester::of(&at_every_level(&replay)?)),
        _ => Err("it is of an unknown kind".into()),
    }
}
