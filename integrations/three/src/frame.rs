//! What has changed in the picture.

use std::collections::BTreeSet;

use flinders::{BatchVertex, Batcher, Instance, Instancer, Texture, Viewpoint};
use flinders_host::{Look, Paint, Stage, Surface, brightest};
use serde_json::{Value, json};

use crate::arrays::Outbox;
use crate::things::Owner;

#[derive(Default)]
pub(crate) struct Painter {
    instancer: Instancer,
    batcher: Batcher,
    /// The keys of what the package has been sent.
    geometry: BTreeSet<u64>,
    textures: BTreeSet<u64>,
    /// The instances that it draws.
    drawn: BTreeSet<u32>,
}

/// JavaScript's numbers hold only 53 bits.
pub(crate) fn hex(key: u64) -> String {
    format!("{key:016x}")
}

fn buffers(surface: &Surface, out: &mut Outbox) -> Value {
    let decode = |level: f32| match level {
        1.0 => 1.0,
        ..=0.040_45 => level / 12.92,
        _ => ((level + 0.055) / 1.055).powf(2.4),
    };
    let linear = |&vertex: &BatchVertex| {
        let [red, green, blue, alpha] = vertex.colour;
        BatchVertex { colour: [decode(red), decode(green), decode(blue), alpha], ..vertex }
    };
    json!({
        "vertices": out.write("f32", surface.vertices.iter().map(linear)),
        "indices": out.write("u32", surface.indices.iter().copied()),
        "joints": out.write("u32", surface.joints.iter().copied()),
    })
}

impl Painter {
    fn texture(&mut self, texture: &Texture, out: &mut Outbox) -> Value {
        let rgba = self.textures.insert(texture.key()).then(|| out.write("u8", texture.rgba().iter().copied()));
        json!({ "key": hex(texture.key()), "width": texture.width(), "height": texture.height(), "rgba": rgba })
    }

    fn paint(&mut self, Paint { key, material, is_decals, casts_shadows, .. }: &Paint, out: &mut Outbox) -> Value {
        let glow = material.glow.as_ref().filter(|glow| glow.texture.is_none()).map(|glow| glow.colour);
        json!({
            "key": hex(*key), "color": material.colour, "blend": material.blend, "cutoff": material.cutoff, "glow": glow,
            "texture": material.texture.as_ref().map(|texture| self.texture(texture, out)), "wrap": material.wrap,
            "doubleSided": material.double_sided, "unlit": material.unlit, "pixelated": material.pixelated,
            "isDecals": is_decals, "castsShadows": casts_shadows,
        })
    }

    fn introduce(&mut self, stage: &Stage<Owner>, instance: &Instance, out: &mut Outbox) -> Option<Value> {
        let ((owner, looks), key) = (stage.looks(instance)?, instance.geometry().key());
        let surfaces = self.geometry.insert(key).then(|| stage.surfaces(instance));
        let surfaces = surfaces.map(|all| Vec::from_iter(all.iter().map(|surface| buffers(surface, out))));
        let looks = looks.iter().map(|look| match look {
            Look::Own(index) => json!(index),
            Look::Made(paint) => self.paint(paint, out),
        });
        let (looks, id, count) = (looks.collect::<Vec<_>>(), instance.id(), instance.transforms().len());
        self.drawn.insert(id);
        Some(
            json!({ "id": id, "owner": owner.0, "geometry": hex(key), "surfaces": surfaces, "looks": looks, "pieces": count }),
        )
    }

    pub(crate) fn frame(
        &mut self,
        stage: &Stage<Owner>,
        fraction: f32,
        view: &Viewpoint,
        lights: usize,
        out: &mut Outbox,
    ) -> Value {
        let (mut instancer, mut batcher) = (std::mem::take(&mut self.instancer), std::mem::take(&mut self.batcher));
        instancer.update(stage.world(), fraction);
        let removed: Vec<_> = instancer.removed().iter().filter(|id| self.drawn.remove(id)).collect();
        let unused: Vec<_> =
            instancer.unused_geometry().iter().copied().filter(|key| self.geometry.remove(key)).map(hex).collect();
        let new = instancer.changed().filter(|instance| instance.is_new());
        let added: Vec<_> = new.filter_map(|instance| self.introduce(stage, instance, out)).collect();

        let changed = || instancer.changed().filter(|instance| self.drawn.contains(&instance.id()));
        let matrices =
            changed().flat_map(|it| it.moved().iter().map(|&piece| it.transforms()[piece as usize].to_matrix()));
        let moved = json!({
            "instances": out.write("u32", changed().map(|it| [it.id(), it.moved().len() as u32])),
            "bounds": out.write("f32", changed().map(Instance::bounds)),
            "pieces": out.write("u32", changed().flat_map(|it| it.moved().iter().copied())),
            "matrices": out.write("f32", matrices),
        });

        batcher.fill(instancer.effects(), view);
        let effects = batcher.batches().iter().map(|batch| {
            let surface = Surface::of(batcher.vertices(), batcher.indices(), batch);
            json!({ "surface": buffers(&surface, out), "paint": self.paint(&Paint::of(batch), out) })
        });
        let effects: Vec<_> = effects.collect();
        let lights = brightest(&instancer.effects().lights, view.eye, lights).into_iter().map(|light| {
            json!({ "position": light.position, "color": light.colour, "intensity": light.intensity, "range": light.range })
        });
        let frame = json!({
            "removed": removed, "unusedGeometry": unused, "added": added, "moved": moved, "effects": effects,
            "lights": lights.collect::<Vec<_>>(),
        });
        (self.instancer, self.batcher) = (instancer, batcher);
        frame
    }
}
