//! A game that gives random commands to every subsystem. A frame's commands follow from its number
//! and the world, so it can be run again after a rollback.

use flinders::track::{Pose, Race, RaceDef, TrackRules};
use flinders::{
    Blast, Blow, ClassicLaunch, ColliderDef, ColliderId, Cut, CutDef, EmitDef, Error, Fracture, MorphDef, ObjectDef,
    RobotDef, Rules, ShatterDef, Simd, StructureDef, Substance, Transform, WhenFull, World, WorldDef,
};
use flinders_math::Stream;

use super::kit::Kit;

const LIFT: ColliderId = ColliderId::from_bits(2);
pub(crate) const ROOM_TAG: u64 = 100;
const FIGURE_TAG: u64 = 102;
const TILTED: [f32; 4] = [0.1, 0.3, 0.0, 0.9];

pub(crate) struct Dice(pub Stream);

impl Dice {
    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0.between(0, count as i64 - 1) as usize
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    /// From -1 to 1.
    fn number(&mut self) -> f32 {
        self.0.between(-1000, 1000) as f32 / 1000.0
    }
}

pub(crate) struct Game {
    seed: u64,
    kit: Kit,
}

impl Game {
    /// Every fourth seed has classic rules.
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, kit: Kit::new(seed % 4 == 3).unwrap() }
    }

    pub(crate) fn start(&self, simd: Simd) -> World {
        let def = WorldDef::default().seed(self.seed).simd(simd).most_hits(12);
        let def = match self.seed % 4 {
            0 => def.bounds([[-6.0, -2.0, -6.0], [6.0, 9.0, 6.0]]),
            1 => def.capacity(70).step_rate(30),
            2 => def.capacity(90).when_full(WhenFull::Refuse).step_rate(64).origin([3.0, 1.0, -2.0]),
            _ => def.rules(Rules::classic()),
        };
        let mut world = World::new(&def).unwrap();
        world.add_collider(&ColliderDef::floor(0.0)).unwrap();
        let lift = ColliderDef::cuboid([2.0, 0.2, 2.0].map(|edge| edge * self.kit.metre)).object(true).damageable(true);
        assert_eq!(world.add_collider(&lift), Ok(LIFT));
        world
    }

    /// The world after some frames, and its hash before each and after the last.
    pub(crate) fn run(&self, frames: u64, simd: Simd) -> (World, Vec<u64>) {
        let mut world = self.start(simd);
        let mut hashes = vec![world.hash()];
        for frame in 0..frames {
            self.frame(&mut world, frame);
            hashes.push(world.hash());
        }
        (world, hashes)
    }

    pub(crate) fn frame(&self, world: &mut World, frame: u64) {
        let dice = &mut Dice(Stream::new(self.seed).branch(frame));
        while dice.one_in(2) {
            let before = world.hash();
            if self.command(world, dice).is_err() {
                assert_eq!(world.hash(), before, "a refused command changed the world");
            }
        }
        if frame % 120 < 40 {
            let height = (frame % 120).min(40 - frame % 120) as f32 / 30.0;
            world.move_collider(LIFT, self.place([0.5, height, 0.0]), [0.0, height / 2.0, 0.0, 1.0]).unwrap();
        }
        self.drive(world, dice).unwrap();
        match world.rules().is_classic() {
            true => world.step_ticks(5 + dice.below(16) as u32).unwrap(),
            false => world.step(),
        }
        world.check_invariants().unwrap();
        let score = world.host_state().first().map_or(0, |score| score.wrapping_add(world.events().len() as u8));
        world.set_host_state(&[score]);
        world.end_frame();
    }

    fn place(&self, [x, height, z]: [f32; 3]) -> [f32; 3] {
        [x, height * self.kit.up, z].map(|value| value * self.kit.metre)
    }

    fn somewhere(&self, dice: &mut Dice) -> [f32; 3] {
        self.place([2.0 * dice.number(), 1.4 + 0.5 * dice.number(), 2.0 * dice.number()])
    }

    fn command(&self, world: &mut World, dice: &mut Dice) -> Result<(), Error> {
        let at = self.somewhere(dice);
        match dice.below(10) {
            0 => self.shatter(world, dice, at),
            1 | 2 => self.emit(world, dice, at),
            3 => self.change_level(world, dice, at),
            4 | 5 => self.change_objects(world, dice, at),
            6 => self.tidy(world, dice, at),
            7 | 8 if !world.rules().is_classic() => self.wreck(world, dice, at),
            _ => self.change_race(world, dice),
        }
    }

    fn shatter(&self, world: &mut World, dice: &mut Dice, at: [f32; 3]) -> Result<(), Error> {
        let is_modern = !world.rules().is_classic();
        let def = ShatterDef::default().transform(Transform::new(at, TILTED, [1.0, 1.0, -1.2])).reports_ends(true);
        let def = if is_modern && dice.one_in(2) { def.collectable(true) } else { def.life(1.5..=4.0).struck(at) };
        // Only the world holds a cut of its own, so it is freed with its last piece.
        let cut = CutDef::default()
            .cut([Cut::Fan, Cut::Quarter, Cut::Chunks][dice.below(3)])
            .pieces(24)
            .seed(dice.0.next_u64());
        let fracture =
            if is_modern && dice.one_in(3) { Fracture::new(&self.kit.brick, &cut)? } else { self.kit.bricks.clone() };
        world.shatter(&fracture, &def.tag(dice.0.next_u64())).map(drop)
    }

    fn emit(&self, world: &mut World, dice: &mut Dice, at: [f32; 3]) -> Result<(), Error> {
        let emitter =
            dice.pick(world.flights().map(|flight| flight.launch()).filter(|&launch| world.is_emitting(launch)));
        match (dice.below(5), emitter) {
            (0 | 1, Some(launch)) => world.move_emitter(launch, &Transform::new(at, TILTED, [1.0; 3])),
            (2, Some(launch)) => world.stop(launch),
            (3, _) => {
                let launch =
                    ClassicLaunch::default().flags(0x1_0708).position(at.map(|value| value as i32)).life_ms(900);
                world.launch_classic(&launch.speed(40).bounce(2048).sequence(self.kit.flicker.clone())).map(drop)
            }
            _ => {
                let index = dice.below(self.kit.effects.len());
                let def = EmitDef::at(at).each_step(index == 3 && dice.one_in(2)).reports_ends(dice.one_in(2));
                let def = if dice.one_in(3) { def.key(7).scale(1.5) } else { def.velocity([dice.number(), 0.0, 1.0]) };
                world.emit(&self.kit.effects[index], &def).map(drop)
            }
        }
    }

    fn change_level(&self, world: &mut World, dice: &mut Dice, at: [f32; 3]) -> Result<(), Error> {
        let tag = ROOM_TAG + dice.below(3) as u64 / 2;
        let present = world.colliders().find(|collider| collider.tag == tag);
        let def = match tag {
            ROOM_TAG => ColliderDef::mesh(&self.kit.room).friction(0.5),
            _ => ColliderDef::sphere(0.6 * self.kit.metre).position(at).bounce(2.0),
        };
        match present {
            None => world.add_collider(&def.tag(tag)).map(drop),
            Some(collider) if dice.one_in(3) => {
                world.move_collider(collider.id, at.map(|value| value / 8.0), [0.0, 0.1, 0.0, 1.0])
            }
            Some(collider) => world.remove_collider(collider.id),
        }
    }

    fn change_objects(&self, world: &mut World, dice: &mut Dice, at: [f32; 3]) -> Result<(), Error> {
        let morph = MorphDef::new(&self.kit.swelling).animation(0).speed(1.0 + dice.number());
        match (dice.below(9), dice.pick(world.objects().map(|object| object.id))) {
            (0, Some(object)) => world.move_object(object, &Transform::new(at, TILTED, [1.0; 3])),
            (1, Some(object)) => world.explode(object, Some(at)).map(drop),
            (2, Some(object)) => world.set_morph_weights(object, &[dice.number()]),
            (3, Some(object)) => world.set_morph(object, &morph),
            (4, Some(object)) => world.remove_object(object),
            (5, _) => {
                world.click(self.place([0.0, 6.0, 0.0]), [at[0], at[1] - self.place([6.0; 3])[1], at[2]]).map(drop)
            }
            (6, _) => {
                let collider = world.add_collider(&ColliderDef::mesh(&self.kit.brick).position(at).object(true))?;
                let def = ObjectDef::breakable(&self.kit.bricks).collider(collider).effect(&self.kit.effects[0]);
                world.add_object(&def.transform(Transform::at(at)).fuse(0.6)).map(drop)
            }
            _ => {
                let def = ObjectDef::breakable(&self.kit.ball).morph(morph).explosive(true).fuse(1.5);
                world.add_object(&def.transform(Transform::at(at))).map(drop)
            }
        }
    }

    /// All that only the modern rules have.
    fn wreck(&self, world: &mut World, dice: &mut Dice, at: [f32; 3]) -> Result<(), Error> {
        let piece =
            dice.pick(world.flights().filter(|flight| flight.piece().is_some()).map(|it| (it.id(), it.launch())));
        let wall = dice.pick(world.objects().filter(|object| world.remains(object.id).is_some()));
        let figure = world.colliders().find(|collider| collider.tag == FIGURE_TAG);
        let (way, ground) = ([dice.number(), 1.0, dice.number()], [at[0], 0.4, at[2]]);
        match (dice.below(10), piece, wall, figure) {
            (0, ..) => world.blast(ground, &Blast::default()),
            (1, Some((piece, _)), ..) => world.apply_impulse(piece, way, Some(at)),
            (2, Some((piece, _)), ..) => world.break_piece(piece, None).map(drop),
            (3, Some((_, launch)), ..) => world.fade(launch, 0.5),
            (4 | 5, _, Some(wall), _) => {
                let [x, _, z] = wall.transform.translation;
                world.hit([x + 0.5 * way[0], 0.3, z + 0.1], [0.0, 0.0, -1.0], &Blow::default().reach(0.3)).map(drop)
            }
            (4 | 5, ..) => {
                let def = ObjectDef::breakable(&self.kit.wall).structure(StructureDef::default()).fuse(4.0);
                world.add_object(&def.transform(Transform::at(ground))).map(drop)
            }
            (6, .., Some(figure)) => world.move_collider(figure.id, ground.map(|it| it / 4.0), [0.0, 0.0, 0.0, 1.0]),
            (6, ..) => world.add_collider(&ColliderDef::capsule(0.3, 1.6).object(true).tag(FIGURE_TAG)).map(drop),
            (7, ..) => {
                let made_of = [Substance::wood(), Substance::glass(), Substance::pottery()][dice.below(3)].clone();
                let cut = Fracture::new(&self.kit.brick, &CutDef::default().made_of(made_of).pieces(8))?;
                world.shatter(&cut, &ShatterDef::default().transform(Transform::at(at)).life(3.0)).map(drop)
            }
            _ => {
                let launch = world.emit(&self.kit.presets[dice.below(self.kit.presets.len())], &EmitDef::at(ground))?;
                if world.contains(launch) { world.fade(launch, 1.5) } else { Ok(()) }
            }
        }
    }

    fn tidy(&self, world: &mut World, dice: &mut Dice, at: [f32; 3]) -> Result<(), Error> {
        let flight = dice.pick(world.flights().map(|flight| (flight.id(), flight.launch())));
        let fragment =
            world.flights().find(|flight| flight.is_resting() && flight.is_collectable()).map(|flight| flight.id());
        let robot = world.robots().nth(1);
        match (dice.below(5), flight, fragment, robot) {
            (0, Some((flight, _)), ..) => world.remove_flight(flight),
            (1, Some((_, launch)), ..) => world.discard(launch),
            (2 | 3, _, Some(fragment), _) => world.collect(fragment),
            (.., Some(robot)) => world.remove_robot(robot.id),
            _ => world.add_robot(&RobotDef::default().position([at[0], 0.0, at[2]]).speed(4.0).patience(0.4)).map(drop),
        }
    }

    fn change_race(&self, world: &mut World, dice: &mut Dice) -> Result<(), Error> {
        let rules = if world.rules().is_classic() { TrackRules::classic() } else { TrackRules::modern() };
        let (car, choice) = (dice.below(3) as u32, dice.below(12));
        match (choice, world.race_mut()) {
            (0, Some(_)) => world.set_race(None),
            (1..=3, Some(mut race)) => race.ask_put_back(car)?,
            (4..=7, Some(mut race)) => race.impact(car, [5.0, 0.0, 5.0], 20.0)?,
            (8..=9, Some(mut race)) => {
                race.place(car, &Pose::precise([60.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]))?
            }
            (_, Some(mut race)) => race.repair(car)?,
            (_, None) => world.set_race(Some(Race::new(&self.kit.track, &RaceDef::default().cars(2).rules(rules))?)),
        }
        Ok(())
    }

    /// Takes each car some way along the track, and now and then far off it.
    fn drive(&self, world: &mut World, dice: &mut Dice) -> Result<(), Error> {
        for car in 0..2 {
            let Some((link, along)) = world.race().and_then(|race| Some(race.status(car)?.beside)) else { break };
            let Some(mut pose) = self.kit.track.pose_along(link, along) else { continue };
            pose.position = [0, 1, 2].map(|axis| pose.position[axis] + 3.0 * f64::from(pose.forward[axis]));
            pose.position[1] -= if dice.one_in(40) { 80.0 } else { 0.0 };
            world.race_mut().map_or(Ok(()), |mut race| race.report(car, &pose, None))?;
        }
        Ok(())
    }
}
