use flinders::{Blast, Blow, EmitDef, FlightId, Found, QueryDef, Viewpoint, WorldDef};
use flinders_host::{Error, Moment, Options};
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Os};
use godot::prelude::*;

use crate::breakable::FlindersBreakable;
use crate::effects::source_of;
use crate::painter::Painter;
use crate::simulation::{Owner, Shared, Simulation};
use crate::{Result, convert, reported};

/// How often, in seconds, a debug build looks for effects that have been edited.
const RELOAD_SECONDS: f64 = 0.5;

/// Simulates and draws the debris and effects of a 3D world.
///
/// Debris meets every physics body, CSG shape and grid map in the world, and moving bodies kick it aside. A scene with
/// a breakable and none of these gets one by itself; add one to change its settings, which are read when it enters the tree.
///
/// The same calls give the same `get_hash` on every machine. For rollback, turn off `auto_step`, and call `step`,
/// `save_snapshot` and `restore_snapshot` yourself.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub(crate) struct FlindersWorld {
    /// Whether it takes a step in each physics frame, after the game's own nodes.
    #[export]
    #[init(val = true)]
    auto_step: bool,
    /// Whether debris meets the scene's own collision shapes, and not only each `FlindersCollider`.
    #[export]
    #[init(val = true)]
    collide_with_scene: bool,
    /// Downwards, in metres a second squared.
    #[export]
    #[init(val = WorldDef::default().gravity)]
    gravity: f32,
    /// The most pieces and particles at once. The oldest make room.
    #[export(range = (1.0, 65536.0, 1.0))]
    #[init(val = WorldDef::default().capacity)]
    capacity: u32,
    /// The most lights that effects give at once. Those that matter most to the camera shine.
    #[export(range = (0.0, 64.0, 1.0))]
    #[init(val = 6)]
    most_lights: u32,
    /// Any other key of a world, as in Flinders' scene files: `{"seed": 7, "most_decals": 200}`. The `step_rate` is the
    /// project's physics ticks a second, unless it is given.
    #[export]
    options: VarDictionary,
    /// With what listens for new nodes.
    running: Option<(Shared, Callable)>,
    painter: Painter,
    until_reload: f64,
    base: Base<Node3D>,
}

/// A `FlindersWorld` at one moment, from its `save_snapshot`.
#[derive(GodotClass)]
#[class(no_init)]
pub(crate) struct FlindersSnapshot {
    moment: Moment<Owner>,
    world: InstanceId,
}

#[godot_api]
impl INode3D for FlindersWorld {
    // Unlike `_ready` and its kin, these still come when a script extends the class.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.open(),
            Node3DNotification::EXIT_TREE => self.close(),
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.step_if_automatic(),
            Node3DNotification::INTERNAL_PROCESS => self.draw(self.base().get_process_delta_time()),
            _ => {}
        }
    }
}

impl FlindersWorld {
    fn open(&mut self) {
        let this = self.to_gd();
        let open = |def| Simulation::open(this.clone().upcast(), &def, self.collide_with_scene);
        let Some(shared) = reported(&this, self.def().and_then(open)) else { return };
        let arrivals = shared.borrow().arrivals.clone();
        let listener = Callable::from_fn("flinders_node_added", move |nodes| {
            arrivals
                .borrow_mut()
                .extend(nodes.iter().filter_map(|node| Some(node.try_to::<Gd<Node3D>>().ok()?.instance_id())));
        });
        self.base().get_tree().connect("node_added", &listener);
        self.running = Some((shared, listener));
        // After the game's nodes, so that it sees where they have moved to.
        self.base_mut().set_physics_process_priority(i32::MAX);
        self.base_mut().set_process_priority(i32::MAX);
        self.base_mut().set_physics_process_internal(true);
        self.base_mut().set_process_internal(true);
    }

    fn close(&mut self) {
        if let Some((shared, listener)) = self.running.take() {
            self.base().get_tree().disconnect("node_added", &listener);
            shared.borrow_mut().close();
        }
        self.painter = Painter::default();
    }

    fn step_if_automatic(&mut self) {
        if let Some((shared, _)) = self.running.clone().filter(|_| self.auto_step) {
            let _reentry = self.base_mut();
            Simulation::step(&shared);
        }
    }

    fn draw(&mut self, seconds: f64) {
        let Some((shared, _)) = self.running.clone() else { return };
        self.until_reload -= seconds;
        if self.until_reload <= 0.0 && Os::singleton().is_debug_build() {
            self.until_reload = RELOAD_SECONDS;
            shared.borrow_mut().reload_effects();
        }
        let camera = self.base().get_viewport().and_then(|viewport| viewport.get_camera_3d());
        let Transform3D { basis, origin } =
            camera.map_or(Transform3D::IDENTITY, |camera| camera.get_camera_transform());
        let [right, up, back] = basis.to_cols();
        let [eye, right, up, forward] = [origin, right, up, -back].map(|vector| vector.to_array());
        let fraction = if self.auto_step { Engine::singleton().get_physics_interpolation_fraction() } else { 1.0 };

        let (mut painter, most_lights) = (std::mem::take(&mut self.painter), self.most_lights as usize);
        {
            let (mut parent, _reentry) = (self.to_gd().upcast(), self.base_mut());
            painter.show_pieces(&mut parent, &shared.borrow().stage, fraction as f32, 0.0);
            painter.show_effects(&mut parent, &Viewpoint { eye, right, up, forward }, most_lights);
        }
        self.painter = painter;
    }
}

#[godot_api]
impl FlindersWorld {
    /// A piece or a particle has hit something. `source` is the breakable or emitter that it came from, if that is
    /// still there. A step that is taken again after a restore repeats no signal.
    #[signal]
    fn debris_hit(
        position: Vector3,
        normal: Vector3,
        speed: f32,
        damage: u32,
        source: Option<Gd<Node>>,
        collider: Option<Gd<Node>>,
    );

    /// A substance or an effect asks for a sound.
    #[signal]
    fn sound(cue: StringName, position: Vector3);

    /// That of a node's 3D world. One is made if there is none.
    #[func]
    fn of(node: Gd<Node>) -> Option<Gd<Self>> {
        Some(Simulation::of(&node)?.borrow().world.clone().cast())
    }

    /// Fires an effect once: a `FlindersEffect`, the name of a built-in one such as `"explosion"`, or a file's path.
    #[func(gd_self)]
    fn emit_effect(this: Gd<Self>, effect: Variant, position: Vector3, #[opt(default = Vector3::UP)] toward: Vector3) {
        Simulation::act(&this, |simulation| {
            let (effect, def) = (simulation.effects.get(&source_of(&effect))?, EmitDef::at(position.to_array()));
            Ok(simulation
                .stage
                .world_mut()
                .emit(&effect, &if toward == Vector3::UP { def } else { def.toward(toward.to_array()) })?)
        });
    }

    /// Throws the debris within `radius` metres of a point, and hits the structures with `strength` in kPa. An effect's
    /// blast has more settings.
    #[func(gd_self)]
    fn blast(
        this: Gd<Self>,
        position: Vector3,
        #[opt(default = Blast::default().radius.least())] radius: f32,
        #[opt(default = Blast::default().strength.least())] strength: f32,
    ) {
        let blast = Blast::default().radius(radius).strength(strength);
        Simulation::act(&this, |simulation| Ok(simulation.stage.world_mut().blast(position.to_array(), &blast)?));
    }

    /// Hits every structure within `reach` metres of a point with `strength` in kPa, and gives how many pieces came loose.
    #[func(gd_self)]
    fn hit(
        this: Gd<Self>,
        position: Vector3,
        direction: Vector3,
        #[opt(default = Blow::default().reach.least())] reach: f32,
        #[opt(default = Blow::default().strength.least())] strength: f32,
    ) -> u32 {
        let (position, direction, blow) =
            (position.to_array(), direction.to_array(), Blow::default().reach(reach).strength(strength));
        Simulation::act(&this, |simulation| Ok(simulation.stage.world_mut().hit(position, direction, &blow)?))
            .unwrap_or(0)
    }

    /// The first collider, structure or piece between two points: its `position`, `normal` and `node`, and for a piece
    /// its number as `piece`. It is empty if there is none.
    #[func(gd_self)]
    fn cast_ray(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = u32::MAX)] collision_mask: u32,
    ) -> VarDictionary {
        let cast = |simulation: &mut Simulation| {
            let (query, way) = (QueryDef::default().collision_mask(collision_mask), to - from);
            let hit = simulation.stage.world_mut().cast_ray(from.to_array(), way.to_array(), way.length(), &query)?;
            Ok(hit.map(|hit| {
                let node = simulation.stage.owner_of(hit.found).and_then(|owner| owner.node());
                let [position, normal] = [hit.position, hit.normal].map(Vector3::from_array);
                let mut found = vdict! { "position" => position, "normal" => normal, "node" => &node.to_variant() };
                if let Found::Piece(flight) = hit.found {
                    found.set("piece", flight.to_bits() as i64);
                }
                found
            }))
        };
        Simulation::act(&this, cast).flatten().unwrap_or_default()
    }

    /// Pushes a piece that `cast_ray` found, in newton seconds, at a global point.
    #[func(gd_self)]
    fn apply_impulse(this: Gd<Self>, piece: i64, impulse: Vector3, position: Vector3) {
        let (piece, position) = (FlightId::from_bits(piece as u64), Some(position.to_array()));
        Simulation::act(&this, |it| Ok(it.stage.world_mut().apply_impulse(piece, impulse.to_array(), position)?));
    }

    /// Has every piece shrink away.
    #[func(gd_self)]
    fn clear_debris(this: Gd<Self>, #[opt(default = 1.0)] seconds: f32) {
        Simulation::act(&this, |simulation| simulation.stage.clear_debris(seconds));
    }

    /// Reads again the cells of each grid map, and the meshes of each `FlindersCollider`, at or under a node. All other
    /// changes are seen without this.
    #[func(gd_self)]
    fn refresh_colliders(this: Gd<Self>, node: Gd<Node>) {
        Simulation::of(&this).inspect(|simulation| simulation.borrow().refresh(&node));
    }

    /// Follows the scene and takes one step, for when `auto_step` is off.
    #[func(gd_self)]
    fn step(this: Gd<Self>) {
        Simulation::of(&this).inspect(Simulation::step);
    }

    /// How many pieces and particles there are.
    #[func(gd_self)]
    fn get_flight_count(this: Gd<Self>) -> u32 {
        Simulation::act(&this, |simulation| Ok(simulation.stage.world().flight_count())).unwrap_or(0)
    }

    /// How many of them are at rest.
    #[func(gd_self)]
    fn get_resting_count(this: Gd<Self>) -> u32 {
        Simulation::act(&this, |simulation| Ok(simulation.stage.world().resting_count())).unwrap_or(0)
    }

    /// A hash of the whole simulation, for peers to compare.
    #[func(gd_self)]
    fn get_hash(this: Gd<Self>) -> i64 {
        Simulation::act(&this, |simulation| Ok(simulation.stage.world().hash() as i64)).unwrap_or(0)
    }

    /// The state, for a rollback.
    #[func(gd_self)]
    fn save_snapshot(this: Gd<Self>) -> Option<Gd<FlindersSnapshot>> {
        let world = this.instance_id();
        Simulation::act(&this, |simulation| {
            Ok(Gd::from_object(FlindersSnapshot { moment: simulation.stage.snapshot(), world }))
        })
    }

    /// Goes back, and shows again what was then whole. Where your nodes are is yours to roll back.
    #[func(gd_self)]
    fn restore_snapshot(this: Gd<Self>, snapshot: Gd<FlindersSnapshot>) {
        Simulation::act(&this, |simulation| {
            let snapshot = Some(snapshot.bind()).filter(|snapshot| snapshot.world == this.instance_id());
            simulation
                .stage
                .restore(&snapshot.ok_or(Error::Invalid("the snapshot is of another world".into()))?.moment);
            Ok(())
        });
    }
}

impl FlindersWorld {
    fn def(&self) -> Result<WorldDef> {
        let rate = Engine::singleton().get_physics_ticks_per_second() as u32;
        let mut options = Options::new(convert::json(&self.options.to_variant())?)?;
        let def = options.apply(WorldDef::default().step_rate(rate).gravity(self.gravity).capacity(self.capacity))?;
        options.finish().map(|()| def)
    }

    /// Adds one to the running scene, so that it goes with that; or to the viewport if that scene itself would break, and
    /// hide it. There is none to be had while the scene is still entering the tree, as it then takes no children.
    pub(crate) fn add_beside(node: &Gd<Node>) -> Option<()> {
        let viewport = node.get_viewport()?.upcast::<Node>();
        let mut lineage = std::iter::successors(Some(node.clone()), |node| node.get_parent());
        let is_top = |node: &Gd<Node>| node.get_parent().as_ref() == Some(&viewport);
        let scene = node.get_tree().get_current_scene().filter(is_top).or_else(|| lineage.find(is_top))?;
        let scene = Some(scene).filter(|scene| scene.is_node_ready())?;
        let is_its = |part: Gd<Node>| {
            part.try_cast::<FlindersBreakable>().is_ok_and(|it| it.bind().root().instance_id() == scene.instance_id())
        };
        let breaks = scene.get_children().iter_shared().chain([scene.clone()]).any(is_its);
        let mut top = if breaks { viewport } else { scene };
        let mut world = Self::new_alloc();
        world.set_name("FlindersWorld");
        top.add_child_ex(&world).internal(InternalMode::BACK).done();
        Some(())
    }
}
