//! The stage that a world's nodes share, and how they join it.
//!
//! It is never borrowed while a signal is emitted, since a script's handler may call back into it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use flinders::{EventKind, WorldDef};
use flinders_host::{Condition, Key, Stage, Thing, Told};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{Engine, Material};
use godot::prelude::*;

use crate::breakable::FlindersBreakable;
use crate::collider::FlindersCollider;
use crate::effects::Effects;
use crate::emitter::{Fired, FlindersEmitter};
use crate::gather::{Gathered, Thumbnails};
use crate::level::Solid;
use crate::standing::Standing;
use crate::world::FlindersWorld;
use crate::{Result, convert, reported};

pub(crate) type Shared = Rc<RefCell<Simulation>>;

thread_local! {
    /// Each world that is in a tree, by the id of its `World3D`.
    static WORLDS: RefCell<BTreeMap<InstanceId, Weak<RefCell<Simulation>>>> = RefCell::default();
}

/// The node that a thing stands for, and what its pieces are drawn in. It may outlive the node.
#[derive(Clone)]
pub(crate) struct Owner {
    node: InstanceId,
    pub materials: Rc<[Option<Gd<Material>>]>,
    pub shadows: ShadowCastingSetting,
    pub layers: u32,
}

impl Owner {
    pub(crate) fn plain(node: &Gd<impl Inherits<Node>>) -> Self {
        Self { node: node.instance_id(), materials: Rc::new([]), shadows: ShadowCastingSetting::ON, layers: 1 }
    }

    pub(crate) fn dressed(node: &Gd<impl Inherits<Node>>, gathered: &Gathered, inside: Option<Gd<Material>>) -> Self {
        let (materials, plain) = (gathered.materials.iter().cloned().chain([inside]).collect(), Self::plain(node));
        let drawn = gathered.sources.first().map(|first| (first.get_cast_shadows_setting(), first.get_layer_mask()));
        let (shadows, layers) = drawn.unwrap_or((plain.shadows, plain.layers));
        Self { materials, shadows, layers, ..plain }
    }

    pub(crate) fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.node).ok()
    }
}

pub(crate) struct Simulation {
    pub stage: Stage<Owner>,
    pub effects: Effects,
    pub thumbnails: Thumbnails,
    pub world: Gd<Node3D>,
    space: InstanceId,
    meets_scene: bool,
    /// Nodes that have entered the tree and not yet been looked at. Adding a child while it is borrowed adds to these.
    pub arrivals: Rc<RefCell<Vec<InstanceId>>>,
    /// These are in order of arrival, which peers share.
    solids: Vec<Solid>,
    breakables: Vec<Standing>,
    emitters: Vec<Fired>,
}

/// A node and all under it, in the order of the tree.
pub(crate) fn descendants(root: Gd<Node>) -> Vec<Gd<Node>> {
    let (mut found, mut waiting) = (Vec::new(), vec![root]);
    while let Some(node) = waiting.pop() {
        waiting.extend(Vec::from_iter(node.get_children().iter_shared()).into_iter().rev());
        found.push(node);
    }
    found
}

fn space_of(node: &Node) -> Option<InstanceId> {
    Some(node.is_inside_tree().then(|| node.get_viewport())??.find_world_3d()?.instance_id())
}

/// Unlike `==`, it allows for one that the game has freed.
fn is<T: GodotClass>(known: &Gd<T>, node: &Gd<T>) -> bool {
    known.instance_id_unchecked() == node.instance_id_unchecked()
}

fn is_in(space: InstanceId, node: &Gd<impl Inherits<Node>>) -> bool {
    node.is_instance_valid() && space_of(node.upcast_ref()) == Some(space)
}

impl Simulation {
    pub(crate) fn open(world: Gd<Node3D>, def: &WorldDef, meets_scene: bool) -> Result<Shared> {
        let taken = |space: &InstanceId| {
            WORLDS.with_borrow(|worlds| worlds.get(space).is_some_and(|world| world.strong_count() > 0))
        };
        let Some(space) = space_of(world.upcast_ref()).filter(|space| !taken(space)) else {
            return Err(flinders_host::Error::Invalid("its 3D world has a FlindersWorld already".into()));
        };
        let nodes = world.get_tree().get_root().map(|root| descendants(root.upcast())).unwrap_or_default();
        let arrivals = Rc::new(RefCell::new(nodes.iter().map(Gd::instance_id).collect()));
        let (stage, (effects, thumbnails, solids, breakables, emitters)) = (Stage::new(def)?, Default::default());
        let simulation =
            Self { stage, effects, thumbnails, world, space, meets_scene, arrivals, solids, breakables, emitters };
        let shared = Rc::new(RefCell::new(simulation));
        WORLDS.with_borrow_mut(|worlds| {
            worlds.retain(|_, world| world.strong_count() > 0);
            worlds.insert(space, Rc::downgrade(&shared))
        });
        Ok(shared)
    }

    /// That of a node's 3D world, with every node that has arrived. One is made if the scene has none.
    pub(crate) fn of(node: &Gd<impl Inherits<Node>>) -> Option<Shared> {
        let node = &node.clone().upcast::<Node>();
        let space = space_of(node).filter(|_| !Engine::singleton().is_editor_hint())?;
        let find = || WORLDS.with_borrow(|worlds| worlds.get(&space)?.upgrade());
        let shared = find().or_else(|| FlindersWorld::add_beside(node).and_then(|()| find()))?;
        shared.borrow_mut().enrol();
        Some(shared)
    }

    /// Makes sure of a world once a node's whole scene is ready.
    pub(crate) fn join_later(node: &Gd<impl Inherits<Node>>) {
        node.clone().upcast::<Node>().run_deferred_gd(|node| _ = node.is_instance_valid().then(|| Self::of(&node)));
    }

    /// Runs a command for a node, reports a refusal, and shows what it broke.
    pub(crate) fn act<T>(node: &Gd<impl Inherits<Node>>, command: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let outside = || flinders_host::Error::Invalid("it is not in a running scene with a FlindersWorld".into());
        let shared = reported(node, Self::of(node).ok_or_else(outside))?;
        let result = command(&mut shared.borrow_mut());
        let result = reported(node, result);
        Self::settle(&shared);
        result
    }

    pub(crate) fn key_of(&self, node: &Gd<FlindersBreakable>) -> Option<Key> {
        self.breakables.iter().find(|standing| is(&standing.node, node)).map(|standing| standing.key)
    }

    pub(crate) fn breakable_of(&self, node: &Gd<Node>) -> Option<&Standing> {
        let mut lineage = std::iter::successors(Some(node.instance_id()), |&id| {
            Some(Gd::<Node>::try_from_instance_id(id).ok()?.get_parent()?.instance_id())
        });
        let alive = || self.breakables.iter().filter(|standing| standing.is_alive());
        lineage.find_map(|id| alive().find(|standing| standing.root.instance_id() == id))
    }

    /// Takes in the nodes that have arrived: the level first, so that structures find their ground.
    fn enrol(&mut self) {
        loop {
            let (arrivals, mut seen) = (self.arrivals.take(), std::collections::BTreeSet::new());
            if arrivals.is_empty() {
                return;
            }
            let nodes =
                arrivals.into_iter().filter(|&id| seen.insert(id)).filter_map(|id| Gd::try_from_instance_id(id).ok());
            let nodes: Vec<Gd<Node3D>> = nodes.filter(|node| is_in(self.space, node)).collect();
            let breakables = nodes.iter().filter_map(|node| node.clone().try_cast::<FlindersBreakable>().ok());
            let breakables: Vec<_> = breakables.filter(|node| self.key_of(node).is_none()).collect();
            let parts = breakables.iter().flat_map(|node| descendants(node.bind().root().upcast()));
            let parts: std::collections::BTreeSet<_> = parts.map(|node| node.instance_id()).collect();
            let (own, level): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| parts.contains(&node.instance_id()));
            level.into_iter().for_each(|node| self.add_solid(node));
            breakables.into_iter().for_each(|node| _ = reported(&node, self.add_breakable(&node)));
            own.into_iter().for_each(|node| self.add_solid(node));
            for node in nodes.into_iter().filter_map(|node| node.try_cast::<FlindersEmitter>().ok()) {
                if self.emitters.iter().all(|known| !is(&known.node, &node)) {
                    self.emitters.push(Fired::new(node));
                }
            }
        }
    }

    fn add_solid(&mut self, node: &Gd<Node3D>) {
        if Solid::new(node, None).is_none() || self.solids.iter().any(|solid| is(&solid.node, node)) {
            return;
        }
        let of = self.breakable_of(&node.clone().upcast());
        let is_wanted = match of {
            Some(standing) => !standing.is_structure,
            None => self.meets_scene || node.clone().try_cast::<FlindersCollider>().is_ok(),
        };
        if let Some(mut solid) = Solid::new(node, of.map(|standing| standing.key)).filter(|_| is_wanted) {
            solid.follow(&mut self.stage);
            self.solids.push(solid);
        }
    }

    fn add_breakable(&mut self, node: &Gd<FlindersBreakable>) -> Result<()> {
        let (Gathered { model, is_posed, .. }, how, owner) =
            node.bind().describe(&mut self.thumbnails, &mut self.effects)?;
        let (transform, is_structure) =
            (convert::transform(node.bind().root().get_global_transform()), how.structure.is_some());
        let key = self.stage.add(Thing::Breakable(model.clone(), how), transform, owner)?;
        let mut standing = Standing::new(node.clone(), key, is_structure);
        standing.furnish(model.mesh(), model.placed(&transform), is_posed);
        self.breakables.push(standing);
        Ok(())
    }

    /// Has the colliders under a node made again.
    pub(crate) fn refresh(&self, root: &Gd<Node>) {
        let is_under =
            |solid: &&Solid| root.instance_id() == solid.node.instance_id() || root.is_ancestor_of(&solid.node);
        self.solids.iter().filter(|solid| solid.node.is_instance_valid()).filter(is_under).for_each(Solid::mark_stale);
    }

    pub(crate) fn restart(&mut self, node: &Gd<FlindersEmitter>) {
        self.emitters.iter_mut().filter(|fired| is(&fired.node, node)).for_each(|fired| fired.stop(&mut self.stage));
    }

    pub(crate) fn reload_effects(&mut self) {
        for source in self.effects.take_edited() {
            self.emitters
                .iter_mut()
                .filter(|fired| fired.plays(&source))
                .for_each(|fired| fired.replay(&mut self.stage));
        }
    }

    fn follow(&mut self) {
        self.enrol();
        let Self { stage, effects, space, solids, breakables, emitters, .. } = self;
        solids.extract_if(.., |solid| !is_in(*space, &solid.node)).for_each(|mut solid| solid.remove(stage));
        emitters.extract_if(.., |fired| !is_in(*space, &fired.node)).for_each(|mut fired| fired.stop(stage));
        for mut standing in breakables.extract_if(.., |it| !is_in(*space, &it.node) || !is_in(*space, &it.root)) {
            stage.remove(standing.key);
            standing.release();
        }
        solids.iter_mut().for_each(|solid| solid.follow(stage));
        for standing in breakables {
            let global = standing.root.get_global_transform();
            if std::mem::replace(&mut standing.last, global) != global {
                reported(&standing.node, stage.place(standing.key, convert::transform(global)));
            }
        }
        emitters.iter_mut().for_each(|fired| fired.follow(stage, effects));
    }

    pub(crate) fn step(shared: &Shared) {
        let (events, finished, mut world) = {
            let simulation = &mut *shared.borrow_mut();
            simulation.follow();
            let Self { stage, emitters, world, .. } = simulation;
            (stage.step(), Vec::from_iter(emitters.iter_mut().filter_map(|fired| fired.finish(stage))), world.clone())
        };
        Self::settle(shared);
        for Told { event, source, target } in events {
            let (position, [source, target]) =
                (Vector3::from_array(event.position), [source, target].map(|it| it?.node()));
            match event.kind {
                EventKind::Hit(hit) => {
                    let normal = Vector3::from_array(hit.normal);
                    world.emit_signal("debris_hit", vslice![position, normal, hit.speed, hit.damage, source, target]);
                    let is_there = |node: &Gd<Node>| node.is_instance_valid();
                    if let Some(mut node) = source.filter(|node| is_there(node) && node.is_class("FlindersBreakable")) {
                        node.emit_signal("debris_hit", vslice![position, normal, hit.speed, target.filter(is_there)]);
                    }
                }
                EventKind::Sound(cue) => _ = world.emit_signal("sound", vslice![StringName::from(&*cue), position]),
                _ => {}
            }
        }
        for node in finished.into_iter().filter(Gd::is_instance_valid) {
            node.upcast::<Node>().emit_signal("finished", &[]);
        }
    }

    /// Brings the breakables' nodes into line with the world.
    fn settle(shared: &Shared) {
        let changes: Vec<_> = {
            let Self { stage, breakables, .. } = &mut *shared.borrow_mut();
            let describe = |(key, condition), stage: &Stage<Owner>| {
                let whole =
                    || Some((stage.fracture(key)?.0.source().clone(), 1.0)).filter(|_| condition == Condition::Whole);
                let stands = stage.remains(key).map(|remains| (remains.mesh().clone(), remains.share())).or_else(whole);
                Some((breakables.iter().find(|it| it.key == key && it.is_alive())?.clone(), condition, stands))
            };
            stage.take_changes().into_iter().filter_map(|change| describe(change, stage)).collect()
        };
        changes.into_iter().for_each(|(mut standing, condition, stands)| standing.show_as(condition, stands));
    }

    pub(crate) fn close(&mut self) {
        self.breakables.drain(..).for_each(|mut standing| standing.release());
        WORLDS.with_borrow_mut(|worlds| worlds.remove(&self.space));
    }
}
