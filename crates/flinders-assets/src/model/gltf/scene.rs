//! Where the default scene puts each mesh.

use super::accessor::Accessor;
use super::affine::Affine;
use super::document::Document;
use super::schema::{Node, Root, item};
use crate::error::{Parsed, invalid};
use crate::json::Whole;
use crate::limits;
use crate::model::vector::wide;

/// A mesh at a node.
pub(super) struct Placement<'a> {
    pub mesh: Whole,
    /// `None` in a file of meshes alone.
    pub node: Option<(Whole, &'a Node)>,
    /// The nearest node at or above it that says what it is made of.
    pub made_as: Option<&'a Node>,
    world: Affine,
}

pub(super) struct Scene<'a> {
    document: &'a Document<'a>,
    pub placements: Vec<Placement<'a>>,
    /// For each node that the scene reaches.
    worlds: Vec<Option<Affine>>,
}

impl<'a> Scene<'a> {
    pub(super) fn walk(document: &'a Document<'a>) -> Parsed<Self> {
        let root = &document.root;
        let mut scene = Self { document, placements: Vec::new(), worlds: vec![None; root.nodes.len()] };
        if root.nodes.is_empty() && root.scenes.is_empty() {
            let alone = |mesh| Placement { mesh: Whole(mesh), node: None, made_as: None, world: Affine::IDENTITY };
            scene.placements.extend((0..root.meshes.len() as u32).map(alone));
        } else if root.scenes.is_empty() {
            scene.visit(&parentless(root), true)?;
        } else {
            scene.visit(&item(&root.scenes, root.scene, "scene")?.nodes, true)?;
        }
        if !root.skins.is_empty() {
            // Joints may lie outside the scene.
            scene.visit(&parentless(root), false)?;
        }
        // A skinned mesh ignores its node's scale. If all are collapsed they stay, as a model of no area.
        let has_size = |placement: &Placement| {
            !placement.world.collapses() || placement.node.is_some_and(|(_, node)| node.skin.is_some())
        };
        if scene.placements.iter().any(has_size) {
            scene.placements.retain(has_size);
        }
        let mut copies = 0;
        scene.placements.iter().try_for_each(|placement| limits::NODES.spend(&mut copies, scene.copies(placement)?))?;
        Ok(scene)
    }

    fn visit(&mut self, tops: &[Whole], shown: bool) -> Parsed<()> {
        let root = &self.document.root;
        let mut waiting: Vec<_> = tops.iter().rev().map(|&top| (top, Affine::IDENTITY, 1, shown, None)).collect();
        let mut visits = 0;
        while let Some((index, parent, depth, parent_shown, made_as)) = waiting.pop() {
            let node = item(&root.nodes, index, "node")?;
            if depth > root.nodes.len() {
                return Err(invalid(format_args!("its nodes form a loop at or above node {}", index.0)));
            }
            limits::NODE_DEPTH.check(depth)?;
            limits::NODES.spend(&mut visits, node.children.len())?;
            let (world, shown) =
                (parent * local(node), parent_shown && node.extensions.visibility.visible != Some(false));
            let made_as = super::extras::made_of(&node.extras).map(|_| node).or(made_as);
            self.worlds[index.index()].get_or_insert(world);
            if let Some(mesh) = node.mesh.filter(|_| shown) {
                item(&root.meshes, mesh, "mesh")?;
                self.placements.push(Placement { mesh, node: Some((index, node)), made_as, world });
            }
            waiting.extend(node.children.iter().rev().map(|&child| (child, world, depth + 1, shown, made_as)));
        }
        Ok(())
    }

    /// How many instances a placement has.
    pub(super) fn copies(&self, placement: &Placement) -> Parsed<u32> {
        let attributes = placement.node.iter().flat_map(|(_, node)| node.extensions.instancing.attributes.values());
        let mut counts = attributes.map(|&index| Ok(item(&self.document.root.accessors, index, "accessor")?.count.0));
        let first = counts.next().unwrap_or(Ok(1))?;
        counts.try_fold(first, |first, count: Parsed<u32>| {
            if count? == first {
                Ok(first)
            } else {
                Err(invalid("the attributes of a node's instances differ in length"))
            }
        })
    }

    /// The transform of each instance that has a size.
    pub(super) fn instances(&self, placement: &Placement) -> Parsed<impl Iterator<Item = Affine> + use<'a>> {
        let open = |name: &str, width| {
            let index = placement.node.and_then(|(_, node)| node.extensions.instancing.attributes.get(name));
            index.map(|&index| Accessor::open(self.document, index, width)).transpose()
        };
        let (translations, rotations, scales) = (open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?);
        let world = placement.world;
        Ok((0..self.copies(placement)?).filter_map(move |copy| {
            let translation = translations.as_ref().map_or([0.0; 3], |all| wide(all.get(copy)));
            let rotation = rotations.as_ref().map(|all| all.get(copy).map(f64::from));
            let local = Affine::from_parts(translation, rotation, scales.as_ref().map(|all| wide(all.get(copy))));
            (!local.collapses()).then(|| world * local)
        }))
    }

    /// For each joint of a skin, what carries a vertex from the mesh into the scene.
    pub(super) fn joints(&self, skin: Whole) -> Parsed<Vec<Affine>> {
        let skin = item(&self.document.root.skins, skin, "skin")?;
        let binds = skin.inverse_bind_matrices.map(|index| Accessor::open(self.document, index, 16)).transpose()?;
        if binds.as_ref().is_some_and(|binds| (binds.count as usize) < skin.joints.len()) {
            return Err(invalid("a skin has fewer bind matrices than joints"));
        }
        let joint = |(index, &node): (u32, &Whole)| {
            let world = item(&self.worlds, node, "node")?.ok_or_else(|| invalid("a skin's joints form a loop"))?;
            let bind = binds.as_ref().map(|binds| Affine::from_columns(&binds.get(index).map(f64::from)));
            Ok(world * bind.unwrap_or(Affine::IDENTITY))
        };
        (0..).zip(&skin.joints).map(joint).collect()
    }
}

/// Some exporters write an identity matrix beside the parts that they mean.
fn local(node: &Node) -> Affine {
    let matrix = node.matrix.as_deref().map(Affine::from_columns).filter(|&matrix| matrix != Affine::IDENTITY);
    matrix.unwrap_or_else(|| Affine::from_parts(node.translation, node.rotation, node.scale))
}

fn parentless(root: &Root) -> Vec<Whole> {
    let children: std::collections::BTreeSet<u32> =
        root.nodes.iter().flat_map(|node| &node.children).map(|child| child.0).collect();
    (0..root.nodes.len() as u32).filter(|node| !children.contains(node)).map(Whole).collect()
}
