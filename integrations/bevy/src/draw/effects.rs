//! One entity for each batch of sprites, decals, ribbons and small models, whose mesh is rebuilt each frame.

use bevy::asset::UntypedAssetId;
use bevy::light::NotShadowCaster;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use flinders::{Batcher, DrawList, DrawMesh, FlightId, Viewpoint};
use flinders_host::Surface;

use super::look::Look;
use super::mesh::mesh_of;
use super::{Stage, coat_of, needs_backs};
use crate::FlindersWorld;
use crate::material::{Coat, Wardrobe};

/// How many frames an empty batch keeps its entity, material and texture.
const LONGEST_IDLE: u32 = 600;

#[derive(Default)]
pub(crate) struct Effects {
    rest: Group,
    /// Under classic rules, shards are here too.
    shards: HashMap<Vec<Option<UntypedAssetId>>, Group>,
}

/// All that is drawn from one wardrobe, or from none.
#[derive(Default)]
struct Group {
    wardrobe: Wardrobe,
    list: DrawList,
    batcher: Batcher,
    slots: Vec<Slot>,
}

struct Slot {
    look: Look,
    entity: Entity,
    mesh: Handle<Mesh>,
    idle: u32,
}

impl Effects {
    pub(super) fn show(&mut self, world: &FlindersWorld, list: &DrawList, viewpoint: &Viewpoint, stage: &mut Stage) {
        self.rest.list.clone_from(list);
        let wardrobe_of = |draw: &DrawMesh| {
            let launch = world.flight(FlightId::from_bits(draw.identity))?.launch();
            world.origin(None, Some(launch)).map(|(_, wardrobe)| wardrobe)
        };
        self.rest.list.meshes.retain(|draw| {
            let Some(wardrobe) = wardrobe_of(draw) else { return true };
            let group = self.shards.entry(wardrobe.iter().map(|coat| coat.as_ref().map(Coat::id)).collect());
            group.or_insert_with(|| Group { wardrobe: wardrobe.clone(), ..default() }).list.meshes.push(draw.clone());
            false
        });
        self.rest.show(viewpoint, stage);
        self.shards.retain(|_, group| {
            group.show(viewpoint, stage);
            !group.slots.is_empty()
        });
    }
}

impl Group {
    fn show(&mut self, viewpoint: &Viewpoint, stage: &mut Stage) {
        // The game may have despawned a batch along with everything else.
        self.slots.retain(|slot| stage.shown.contains(slot.entity));
        self.slots.iter_mut().for_each(|slot| slot.idle += 1);
        self.batcher.fill(&self.list, viewpoint);
        self.list.clear();
        for batch in self.batcher.batches() {
            let (look, coat) = (Look::of(batch), coat_of(batch, &self.wardrobe));
            let surface = Surface::of(self.batcher.vertices(), self.batcher.indices(), batch);
            let mesh = mesh_of(surface, needs_backs(batch, coat, &stage.materials));
            if let Some(slot) = self.slots.iter_mut().find(|slot| slot.look == look) {
                slot.idle = 0;
                // The slot's handle keeps the id good.
                stage.meshes.insert(&slot.mesh, mesh).ok();
                continue;
            }
            let (mesh, coat) = (stage.meshes.add(mesh), coat.cloned().unwrap_or_else(|| stage.coat(&look)));
            let entity = stage.spawn(&mesh, &coat).insert_if(NotShadowCaster, || !look.casts_shadows()).id();
            self.slots.push(Slot { look, entity, mesh, idle: 0 });
        }
        self.slots.retain(|slot| {
            if let Ok(mut visibility) = stage.shown.get_mut(slot.entity) {
                visibility.set_if_neq(if slot.idle == 0 { Visibility::Inherited } else { Visibility::Hidden });
            }
            if slot.idle > LONGEST_IDLE {
                stage.commands.entity(slot.entity).try_despawn();
            }
            slot.idle <= LONGEST_IDLE
        });
    }
}
