//! From decals to a draw list.

use super::anchor::Surface;
use super::patch::{Corner, Polygon};
use super::{Anchor, Patch};
use crate::draw::NOT_A_FLIGHT;
use crate::effect::pick_colour;
use crate::geometry::Affine;
use crate::span::Purpose;
use crate::world::State;
use crate::{Blend, DecalVertex, DrawDecal, DrawList, Flight, Sprite};

/// The share of a full budget, the oldest, that fades as its turn to go comes near.
const FADING_SHARE: f64 = 1.0 / 16.0;

impl State {
    /// Adds every decal as it was `lag` of a step ago.
    pub(crate) fn draw_decals(&self, lag: f64, list: &mut DrawList) {
        let (decals, most) = (&self.emitters.decals, f64::from(self.context.settings.most_decals));
        let (room, mut last) = (most - decals.each().count() as f64, None);
        for (rank, parts) in decals.each().enumerate() {
            let strength = ((room + rank as f64 + 1.0) / (most * FADING_SHARE)).min(1.0);
            for patch in parts {
                let anchor = patch.mark.anchor;
                last = last
                    .filter(|&(known, _)| known == anchor)
                    .or_else(|| Some((anchor, self.drawn_frame(anchor, lag)?)));
                if let Some((_, frame)) = &last {
                    let ticks = (self.context.clock - patch.mark.born) as f64 - lag;
                    patch.draw(
                        frame,
                        ticks / f64::from(self.context.settings.timebase.ticks_per_second),
                        strength,
                        list,
                    );
                }
            }
        }
    }

    /// From an anchor's frame to the host's.
    fn drawn_frame(&self, anchor: Anchor, lag: f64) -> Option<Affine> {
        let (surface, moved) = (anchor.find(self)?, &self.emitters.decals.moved);
        let before = match surface {
            Surface::Collider(collider) => {
                moved.binary_search_by_key(&collider.id, |(id, _)| *id).ok().map(|index| moved[index].1)
            }
            Surface::Object(object) => {
                Some(Affine::of_placement(&object.past_placements[1]).scaled(object.mesh.step()))
            }
            Surface::Piece(flight) => {
                let drawn = Flight { lag, ..flight }.draw_shard()?;
                return Some(Affine::from(drawn.transform).scaled(drawn.mesh.step()));
            }
        };
        let now = surface.frame()?;
        Some(before.map_or(now, |before| now.lerp(&before, lag)).then(&Affine::to_host(&self.context.settings.space)))
    }
}

impl Patch {
    fn draw(&self, frame: &Affine, seconds: f64, strength: f64, list: &mut DrawList) {
        let (mark, def) = (&self.mark, self.mark.def());
        let (age, life) = (seconds - mark.pick(def.delay, Purpose::Start), mark.pick(def.life, Purpose::Life));
        let Some(sequence) = def.look.pick(mark.stream).filter(|_| age >= 0.0) else { return };
        let ms = if def.fit_frames && life > 0.0 { age / life * sequence.total_ms() as f64 } else { age * 1000.0 };
        let sprite = &sequence.frames()[sequence.frame_at(ms as u64).0 as usize].0;
        let left = (1.0 - age / mark.pick(def.grow, Purpose::Growth)).max(0.0);
        let Some(window) = window(sprite, 1.0 - left * left * left) else { return };

        let first = list.decal_vertices.len() as u32;
        let [least, greatest] = window;
        for facet in &self.facets {
            let vertex = |Corner { position, place: [x, y] }| DecalVertex {
                position: position.to_f32(),
                normal: facet.normal.to_f32(),
                uv: [
                    ((x - least[0]) / (greatest[0] - least[0])) as f32,
                    ((greatest[1] - y) / (greatest[1] - least[1])) as f32,
                ],
            };
            if window == [[-1.0; 2], [1.0; 2]] {
                list.decal_vertices.extend(facet.corners.map(vertex));
            } else {
                let mut polygon = Polygon::new(facet.corners);
                polygon.crop(window);
                list.decal_vertices.extend(polygon.triangles().flatten().map(vertex));
            }
        }

        let (share, fading) = match life > 0.0 {
            true => (age / life, ((life - age) / mark.pick(def.fade_out, Purpose::Fade).min(life / 2.0)).min(1.0)),
            false => (0.0, 1.0),
        };
        let mut tint = mark.tuned.tint(pick_colour(&def.colours, mark.stream), def.colour_curve.at(share as f32));
        tint[3] *= (fading.max(0.0) * strength) as f32;
        let vertices = first..list.decal_vertices.len() as u32;
        if !vertices.is_empty() {
            list.decals.push(DrawDecal {
                sprite: sprite.clone(),
                vertices,
                transform: mark.projector().then(frame).to_transform(),
                tint,
                blend: if matches!(def.blend, Blend::Opaque | Blend::Mask) { Blend::Alpha } else { def.blend },
                unlit: def.unlit,
                identity: mark.id | NOT_A_FLIGHT,
                tag: mark.tag,
            });
        }
    }
}

/// The least and greatest corner of the part of a picture that a sprite's region covers, at a share of its size.
fn window(sprite: &Sprite, size: f64) -> Option<[[f64; 2]; 2]> {
    let [.., width, height] = sprite.region;
    let [left, top, across, down] = sprite.trim.unwrap_or([0, 0, width, height]);
    let corner = |x: u32, y: u32| {
        [f64::from(x) / f64::from(across) * 2.0 - 1.0, 1.0 - f64::from(y) / f64::from(down) * 2.0].map(|at| at * size)
    };
    (size > 0.0).then(|| [corner(left, top + height), corner(left + width, top)])
}
