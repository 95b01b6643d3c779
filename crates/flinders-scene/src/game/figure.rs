//! The player's figure as something solid: it kicks debris, and walls stop it.

use flinders::{ColliderDef, ColliderId, Error, Found, QueryDef};
use glam::DVec3;

use super::Game;
use super::space::{narrow, wide};

/// In metres. A figure that goes farther in a step has been put there, and has not walked.
const LONGEST_STRIDE: f64 = 1.0;
/// Its round foot is sunk by this share of its radius, so that it meets what lies flat with its side.
const SUNK: f64 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Figure {
    pub collider: ColliderId,
    pub feet: [f32; 3],
}

impl Game {
    /// Has the figure's capsule follow its feet.
    pub(super) fn move_figure(
        &mut self,
        figure: Option<Figure>,
        feet: Option<[f32; 3]>,
    ) -> Result<Option<Figure>, Error> {
        let (feet, metre) = (feet.filter(|_| !self.space.is_classic), self.space.metre);
        let capsule = |feet| self.capsule(feet, -SUNK * f64::from(self.scene.player.radius), 1.0).object(true);
        let def = feet.map(capsule);
        if let Some((figure, (feet, def))) = figure.zip(feet.zip(def.as_ref()))
            && wide(feet).distance(wide(figure.feet)) < LONGEST_STRIDE * metre
            && self.world.move_collider(figure.collider, def.position, def.rotation).is_ok()
        {
            return Ok(Some(Figure { feet, ..figure }));
        }
        // The host may have removed it through the world.
        figure.map(|figure| self.world.remove_collider(figure.collider));
        feet.zip(def).map(|(feet, def)| Ok(Figure { collider: self.world.add_collider(&def)?, feet })).transpose()
    }

    /// Whether the level or a structure is where the player would be, leaving out what is lower than `climb` metres.
    pub fn blocks_player(&self, feet: [f32; 3], climb: f32) -> bool {
        let (mut found, state) = (Vec::new(), self.state());
        // Thinner than the player, who must be able to touch what stops it.
        self.world.overlap(&self.capsule(feet, climb.into(), 0.8), &QueryDef::default().pieces(false), &mut found).ok();
        let plain = state.props.iter().zip(&self.scene.objects).filter(|(_, prop)| prop.structure.is_none());
        let passable = plain.filter_map(|(state, _)| state.collider).chain(state.figure.map(|figure| figure.collider));
        found.iter().any(|found| passable.clone().all(|collider| *found != Found::Collider(collider)))
    }

    /// From `bottom` metres above the feet to the top of the head, and a share of the player's width.
    fn capsule(&self, feet: [f32; 3], bottom: f64, width: f64) -> ColliderDef {
        let (player, units) = (&self.scene.player, self.space.metre * self.space.scale);
        let radius = (f64::from(player.radius) * width).max(0.01);
        let height = (f64::from(player.height) - bottom).max(2.0 * radius);
        let middle = wide(feet) + DVec3::Y * (bottom + height / 2.0) * self.space.metre;
        ColliderDef::capsule((radius * units) as f32, (height * units) as f32)
            .position(narrow(middle * self.space.factors()))
    }
}
