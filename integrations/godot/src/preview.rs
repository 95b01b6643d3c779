//! A breakable's cut, shown in the editor.

use flinders::{Mesh, WorldDef};
use flinders_host::{Breakable, Impact, Options, Stage, Thing};
use godot::classes::{GeometryInstance3D, Material, RenderingServer};
use godot::prelude::*;
use serde_json::Value;

use crate::gather::{Thumbnails, gather};
use crate::painter::Painter;
use crate::simulation::Owner;
use crate::{Result, convert, reported};

/// How often, in seconds, it looks for a change.
const PATIENCE: f64 = 0.1;

/// All that a preview depends on.
type Likeness = (Mesh, Vec<Option<Gd<Material>>>, Value, Transform3D, f32);

#[derive(Default)]
pub(crate) struct Preview {
    waited: f64,
    /// What is shown, or why nothing is.
    last: Option<std::result::Result<Likeness, String>>,
    stage: Option<Stage<Owner>>,
    thumbnails: Thumbnails,
    painter: Painter,
    /// They are hidden in the renderer alone, so that the scene is not changed.
    hidden: Vec<Gd<GeometryInstance3D>>,
}

impl Preview {
    pub(crate) fn is_due(&mut self, seconds: f64) -> bool {
        self.waited = (self.waited + seconds) % PATIENCE;
        self.waited < seconds
    }

    pub(crate) fn clear(&mut self) {
        for node in self.hidden.drain(..).filter(|node| node.is_instance_valid() && node.is_inside_tree()) {
            RenderingServer::singleton().instance_set_visible(node.get_instance(), node.is_visible_in_tree());
        }
        (self.last, self.painter) = Default::default();
    }

    pub(crate) fn update(
        &mut self,
        node: &Gd<Node>,
        root: &Gd<Node3D>,
        spread: f32,
        options: Result<Value>,
        inside: Option<Gd<Material>>,
    ) {
        if spread <= 0.0 {
            return self.clear();
        }
        if let Err(error) = options.and_then(|options| self.show(node, root, spread, options, inside))
            && self.last != Some(Err(error.to_string()))
        {
            self.clear();
            self.last = Some(Err(error.to_string()));
            reported::<()>(node, Err(error));
        }
    }

    fn show(
        &mut self,
        node: &Gd<Node>,
        root: &Gd<Node3D>,
        spread: f32,
        options: Value,
        inside: Option<Gd<Material>>,
    ) -> Result<()> {
        let (gathered, global) = (gather(root, Some(&mut self.thumbnails))?, root.get_global_transform());
        let mut how = Breakable::read(Options::new(options.clone())?)?;
        (how.structure, how.has_own_inside) = (None, inside.is_some());
        let owner = Owner::dressed(node, &gathered, inside);
        let likeness = Some(Ok((gathered.model.mesh().clone(), owner.materials.to_vec(), options, global, spread)));
        if self.last == likeness {
            return Ok(());
        }
        // The stage is kept for its cuts, so that moving the node does not cut it again.
        let mut stage = self.stage.take().map_or_else(|| Stage::new(&WorldDef::default()), Ok)?;
        let (empty, key) =
            (stage.snapshot(), stage.add(Thing::Breakable(gathered.model, how), convert::transform(global), owner)?);
        stage.shatter(key, &Impact::default())?;
        self.clear();
        self.painter.show_pieces(&mut node.clone(), &stage, 1.0, spread);
        stage.remove(key);
        stage.restore(&empty);
        (self.last, self.stage, self.hidden) = (likeness, Some(stage), gathered.sources);
        self.hidden
            .iter()
            .for_each(|node| RenderingServer::singleton().instance_set_visible(node.get_instance(), false));
        Ok(())
    }
}
