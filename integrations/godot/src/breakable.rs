use flinders::Blow;
use flinders_host::{Breakable, Condition, Impact, Options};
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, Engine, Material, RigidBody3D};
use godot::prelude::*;
use serde_json::{Value, json};

use crate::effects::Effects;
use crate::gather::{Gathered, Thumbnails, gather};
use crate::preview::Preview;
use crate::simulation::{Owner, Simulation};
use crate::{Result, convert};

/// Breaks meshes into solid pieces that keep their materials.
///
/// Put meshes, CSG shapes or an imported scene under it; or put it, with no children, under the node that is to break.
/// That node is hidden while it is broken, and its physics bodies are taken off their layers.
///
/// ```gdscript
/// $Crate.shatter()
/// FlindersBreakable.of(ray.get_collider()).hit(ray.get_collision_point(), -global_basis.z)
/// ```
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub(crate) struct FlindersBreakable {
    /// What it is made of, which sets the cracks, the inside, the weight, the dust and the sounds. A mesh or a material
    /// with the metadata `made_of`, or that in its glTF extras, has its own.
    #[export]
    #[var(hint = ENUM_SUGGESTION, hint_string = "wood,hollow wood,stone,brick,glass,pottery,flesh")]
    made_of: GString,
    /// The most pieces. With 0 the number suits the model.
    #[export(range = (0.0, 2000.0, 1.0))]
    pieces: u32,
    /// Whether it loses only the pieces that are hit, and what they held up. It then has a static body of its own, with
    /// the same holes. This and its cut are read when it enters the tree.
    #[export]
    structure: bool,
    /// In the editor, shows the pieces this far apart.
    #[export(range = (0.0, 1.0, 0.01))]
    preview: f32,
    /// Chooses among the ways that cracks can fall.
    #[export_group(name = "Cut")]
    #[export]
    seed: u32,
    /// The material of the cracks. With none, they get one that suits the surface and the substance.
    #[export]
    inside_material: Option<Gd<Material>>,
    /// The least and greatest speed with which pieces leave the point struck, in metres a second.
    #[export_group(name = "Throw")]
    #[export]
    #[init(val = span(flinders::ShatterDef::default().speed))]
    speed: Vector2,
    /// The same for what is added upwards.
    #[export]
    #[init(val = span(flinders::ShatterDef::default().lift))]
    lift: Vector2,
    /// The seconds until a piece has shrunk away. With 0 it stays until room is needed.
    #[export(range = (0.0, 60.0, 0.1, or_greater))]
    life: f32,
    /// Fired from its middle as it goes.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "FlindersEffect")]
    effect: Option<Gd<Resource>>,
    /// Fired where a piece hits something.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "FlindersEffect")]
    hit_effect: Option<Gd<Resource>>,
    /// Whether it gets a static body of its meshes, if it has no physics body and no skin.
    #[export_group(name = "More")]
    #[export]
    #[init(val = true)]
    pub make_collision: bool,
    /// Any other key of a cut, a throw or a structure, as in Flinders' scene files: `{"thickness": 0.05}`. A `Vector2`
    /// is a range, `anchors` is an array of `AABB`, and `made_of` may be a dictionary of a substance's keys.
    #[export]
    options: VarDictionary,
    #[init(val = Condition::Whole)]
    pub condition: Condition,
    shown: Preview,
    base: Base<Node3D>,
}

fn span(span: flinders::Span) -> Vector2 {
    let rounded = |end: f32| (end * 1000.0).round() / 1000.0;
    Vector2::new(rounded(span.least()), rounded(span.greatest()))
}

#[godot_api]
impl INode3D for FlindersBreakable {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE if Engine::singleton().is_editor_hint() => {
                self.base_mut().set_process_internal(true)
            }
            Node3DNotification::ENTER_TREE => Simulation::join_later(&self.to_gd()),
            Node3DNotification::INTERNAL_PROCESS => self.show_preview(),
            Node3DNotification::EXIT_TREE => self.shown.clear(),
            _ => {}
        }
    }
}

#[godot_api]
impl FlindersBreakable {
    /// Nothing of it stands any more.
    #[signal]
    fn broke();

    /// It is a structure whose shape has changed. `standing` is the share of it that is left.
    #[signal]
    fn damaged(standing: f32);

    /// It is whole again, by `mend` or by a restore.
    #[signal]
    fn mended();

    /// One of its pieces has hit something.
    #[signal]
    fn debris_hit(position: Vector3, normal: Vector3, speed: f32, collider: Option<Gd<Node>>);

    /// The breakable that a node is part of, such as the collider that a ray found; or `null`.
    #[func]
    fn of(node: Option<Gd<Object>>) -> Option<Gd<Self>> {
        let node = node?.try_cast::<Node>().ok()?;
        let simulation = Simulation::of(&node)?;
        simulation.borrow().breakable_of(&node).map(|standing| standing.node.clone())
    }

    /// Breaks all of it, in the pose that it has. Gives `false` if it has gone already.
    #[func(gd_self)]
    fn shatter(this: Gd<Self>) -> bool {
        Self::strike(&this, Impact::default(), None)
    }

    /// A shot at a global point: it makes a hole in a structure, and shatters anything else. `reach` is the hole's radius
    /// in metres, and `strength` is in kPa: weak shots add up. Gives whether anything came loose.
    #[func(gd_self)]
    fn hit(
        this: Gd<Self>,
        position: Vector3,
        direction: Vector3,
        #[opt(default = Blow::default().reach.least())] reach: f32,
        #[opt(default = Blow::default().strength.least())] strength: f32,
    ) -> bool {
        let impact =
            Impact { point: Some(position.to_array()), direction: Some(direction.to_array()), ..Impact::default() };
        Self::strike(&this, impact, Some(Blow::default().reach(reach).strength(strength)))
    }

    /// Makes it whole again. Its old pieces stay.
    #[func(gd_self)]
    fn mend(this: Gd<Self>) {
        Simulation::act(&this, |simulation| simulation.key_of(&this).map_or(Ok(()), |key| simulation.stage.reset(key)));
    }

    /// Whether nothing of it stands.
    #[func]
    fn is_broken(&self) -> bool {
        self.condition == Condition::Gone
    }
}

impl FlindersBreakable {
    /// The node that breaks: itself, or if it has no children its parent.
    pub(crate) fn root(&self) -> Gd<Node3D> {
        let parent = self.base().get_parent_node_3d().filter(|_| self.base().get_child_count() == 0);
        parent.unwrap_or_else(|| self.to_gd().upcast())
    }

    fn show_preview(&mut self) {
        let (mut shown, node) = (std::mem::take(&mut self.shown), self.to_gd().upcast());
        if shown.is_due(self.base().get_process_delta_time()) {
            let (root, spread, options) = (self.root(), self.preview, self.all_options());
            let (inside, _reentry) = (self.inside_material.clone(), self.base_mut());
            shown.update(&node, &root, spread, options, inside);
        }
        self.shown = shown;
    }

    fn all_options(&self) -> Result<Value> {
        let made_of = Some(self.made_of.to_string()).filter(|word| !word.is_empty());
        let mut all = json!({
            "made_of": made_of, "pieces": Some(self.pieces).filter(|&count| count > 0), "structure": self.structure,
            "seed": self.seed, "speed": self.speed.to_array(), "lift": self.lift.to_array(), "life": self.life,
        });
        if let (Some(all), Value::Object(more)) = (all.as_object_mut(), convert::json(&self.options.to_variant())?) {
            all.extend(more);
        }
        Ok(all)
    }

    /// Its model as it is now, how that breaks, and what its pieces are drawn in.
    pub(crate) fn describe(
        &self,
        thumbnails: &mut Thumbnails,
        effects: &mut Effects,
    ) -> Result<(Gathered, Breakable, Owner)> {
        let mut how = Breakable::read(Options::new(self.all_options()?)?)?;
        (how.effect, how.shatter.on_hit) = (effects.get_any(&self.effect)?, effects.get_any(&self.hit_effect)?);
        how.has_own_inside = self.inside_material.is_some();
        let gathered = gather(&self.root(), Some(thumbnails))?;
        let owner = Owner::dressed(&self.to_gd(), &gathered, self.inside_material.clone());
        Ok((gathered, how, owner))
    }

    fn strike(this: &Gd<Self>, mut impact: Impact, blow: Option<Blow>) -> bool {
        let root = this.bind().root();
        impact.velocity = match_class! { root.clone(),
            body @ RigidBody3D => body.get_linear_velocity().to_array(),
            body @ CharacterBody3D => body.get_velocity().to_array(),
            _ => [0.0; 3],
        };
        let strike = |simulation: &mut Simulation| {
            let Some(key) = simulation.key_of(this).filter(|_| !this.bind().is_broken()) else { return Ok(false) };
            let Simulation { stage, thumbnails, effects, .. } = simulation;
            stage.place(key, convert::transform(root.get_global_transform()))?;
            if stage.remains(key).is_none() {
                let (gathered, how, owner) = this.bind().describe(thumbnails, effects)?;
                stage.remodel(key, gathered.model, Some(how), owner)?;
            }
            match (blow.filter(|_| stage.remains(key).is_some()), impact.point, impact.direction) {
                (Some(blow), Some(point), Some(direction)) => stage.strike(key, point, direction, &blow),
                _ => Ok(stage.shatter(key, &impact)?.is_some()),
            }
        };
        Simulation::act(this, strike).unwrap_or_default()
    }
}
