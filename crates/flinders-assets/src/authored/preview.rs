//! What an effect needs round it to be seen at its best.

use flinders::{Effect, Mesh, Transform};

use super::library::Library;
use super::node::Node;
use super::tables::effect::PreviewTable;
use super::tables::set_fields;
use crate::{Error, art};

/// An effect file's `[preview]`, in metres, with the floor at y = 0. A game does not use it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// How far above the floor the effect is fired. Default: 0.6, or less so that its decals reach the floor.
    pub height: f32,
    /// The direction that it is fired in. Default: up.
    pub toward: [f32; 3],
    /// A wall that faces +z, in its place. Default: none.
    pub wall: Option<Mesh>,
    /// A model whose origin is at that height, and which carries the effect. Default: none.
    pub holder: Option<Mesh>,
    /// Where in the holder's frame the effect comes from. Default: zero.
    pub offset: [f32; 3],
    /// The holder turns this many degrees each way about y, and back, in this many seconds. Default: none.
    pub swing: Option<[f32; 2]>,
    /// Another effect, which is fired on the floor. Default: none.
    pub with: Option<Effect>,
    /// It is stopped after this long. Default: it runs its course.
    pub seconds: Option<f32>,
    /// Whether it is shown fired in every step under classic rules. Default: no.
    pub classic_each_step: bool,
}

impl Default for Preview {
    fn default() -> Self {
        let (wall, holder, offset, swing, with, seconds, classic_each_step) = Default::default();
        Self { height: 0.6, toward: [0.0, 1.0, 0.0], wall, holder, offset, swing, with, seconds, classic_each_step }
    }
}

impl Preview {
    /// The holder's frame at a moment, if its origin is at a point.
    pub fn frame(&self, origin: [f32; 3], seconds: f64) -> Transform {
        let [degrees, period] = self.swing.unwrap_or([0.0, 1.0]).map(f64::from);
        let (sin, cos) = libm::sincos(degrees.to_radians() * libm::sin(std::f64::consts::TAU * seconds / period) / 2.0);
        Transform::new(origin, [0.0, sin as f32, 0.0, cos as f32], [1.0; 3])
    }
}

impl Library<'_> {
    pub(super) fn preview(&mut self, root: &Node, effect: &Effect) -> Result<Preview, Error> {
        let mut preview = Preview::default();
        let within_reach = effect.def().decals.iter().map(|decal| decal.reach.least() / 2.0);
        preview.height = within_reach.fold(preview.height, f32::min);
        let Some(table) = root.get("preview") else { return Ok(preview) };
        let keys: PreviewTable = table.typed()?;
        set_fields!(keys => preview; height, toward, offset, classic_each_step);
        (preview.swing, preview.seconds, preview.wall) = (keys.swing, keys.seconds, keys.wall.map(art::preview_wall));
        if let Some(node) = table.get("toward").filter(|_| preview.toward == [0.0; 3]) {
            return Err(node.place.mistake("`toward` has no length", "for example, `[0, 1, 0]`"));
        }
        match table.get("holder") {
            Some(node) => preview.holder = Some(node.accept(self.figure(table, node)?.standing(false, 1.0))?),
            None => table.refuse(&["swing"], "a `holder`")?,
        }
        preview.with = table.get("with").map(|name| self.effect(root, name, 0)).transpose()?;
        Ok(preview)
    }
}
