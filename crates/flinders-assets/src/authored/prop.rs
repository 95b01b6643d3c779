//! A scene file's level and objects.

use std::collections::BTreeSet;
use std::f32::consts::TAU;
use std::rc::Rc;

use flinders::keys::Colour;
use flinders::{Cut, Mesh, MorphDef, StructureDef, Substance};
use flinders_scene::{Body, Prop, Solid};

use super::library::{Library, is_file_name};
use super::look::Figure;
use super::node::{Node, no_effects};
use super::tables::scene::{LevelTable, MorphTable, ObjectTable, OneOrThree, Shape, SolidName, Swing};
use super::tables::{Either, set_fields};
use crate::{Error, Model};

const MORPH_KEYS: [&str; 4] = ["weights", "animation", "animation_speed", "loop"];
const SPHERE_SEGMENTS: u32 = 24;

impl Library<'_> {
    /// `metre` is the usual size of a shape.
    pub(super) fn body(&mut self, table: &Node, metre: f32, solid: Solid) -> Result<Body, Error> {
        table.at_most_one_of(&["model", "shape"])?;
        table.at_most_one_of(&["at", "stand_at"])?;
        let keys: LevelTable = table.typed()?;
        let figure = match table.get("model") {
            Some(node) => {
                table.refuse(&["size", "sides", "corners", "pips"], "a `shape`; a model has `scale`")?;
                self.figure(table, node)?
            }
            None => {
                table.refuse(&["up"], "a `model`")?;
                Figure::BuiltIn(shape(table, &keys, metre)?)
            }
        };
        let mut body = Body::new(&table.accept(figure.standing(false, 1.0))?);
        body.mesh = coloured(table, keys.colour, &body.mesh)?;
        set_fields!(keys => body; at);
        (body.turn, body.scale) = (angles(keys.turn), keys.scale.map_or(body.scale, Either::all));
        match &figure {
            Figure::BuiltIn(_) if keys.model.is_some() => body.scale = body.scale.map(|factor| factor * metre),
            Figure::File(model) if model.offset != [0.0; 3] => {
                self.warnings.push(format!(
                    "{}: it is far from its origin, so it is placed by a point near its middle",
                    model.files[0].display()
                ));
            }
            _ => {}
        }
        if let Some(foot) = keys.stand_at {
            body.at = foot;
            body.stand_on(foot[1]);
        }
        body.solid = match keys.solid {
            Some(SolidName::Box) => Solid::Box,
            Some(SolidName::Mesh) => Solid::Mesh,
            Some(SolidName::Nothing) => Solid::Nothing,
            None => solid,
        };
        Ok(body)
    }

    pub(super) fn prop(
        &mut self,
        root: &Node,
        table: &Node,
        metre: f32,
        substances: &[Substance],
    ) -> Result<Prop, Error> {
        let mut prop = Prop::new(self.body(table, metre, Solid::Box)?);
        let keys: ObjectTable = table.typed()?;
        set_fields!(keys => prop; name, explosive);
        (prop.health, prop.fuse) = (keys.health, keys.fuse);
        prop.swing = keys.swing.map(|Swing(degrees, seconds)| [degrees, seconds]);
        if prop.body.solid == Solid::Nothing {
            table.refuse(&["health"], "something `solid` for flights to hit")?;
        }
        prop.spin = angles(keys.spin);
        if let Some(model) = self.morphing_model(table)? {
            // It was placed in its own pose, but weights count from the base.
            prop.body.mesh = coloured(table, keys.body.colour, &model.mesh)?;
        }
        prop.morph = self.morph(table, table, &prop.body.mesh)?;
        let words = [root.get("break"), Some(table), table.get("break")].into_iter().flatten();
        let made_of = words.filter_map(|table| table.get("made_of")).map(|word| self.made_of(word, substances));
        (prop.cut.made_of, prop.cut.substances) = (made_of.collect::<Result<Vec<_>, _>>()?.pop(), substances.to_vec());
        let words = prop.body.mesh.materials().iter().filter_map(|material| material.made_of.as_deref());
        for word in BTreeSet::from_iter(words).into_iter().filter(|it| Substance::named_among(it, substances).is_none())
        {
            let (file, model) = (table.place.path().display(), keys.body.model.as_deref().unwrap_or_default());
            self.warnings
                .push(format!("{file}: a part of {model} is made of {word:?}, but there is no such substance"));
        }
        if let Some((node, Either::One(true) | Either::Other(_))) = table.get("structure").zip(keys.structure.as_ref())
        {
            table.refuse(&["solid"], "an object that is not a `structure`, whose own pieces are what is solid")?;
            let mut structure = StructureDef::default();
            if let Some(Either::Other(keys)) = &keys.structure {
                node.set_keys(&mut structure, no_effects)?;
                structure.anchors = keys.anchors.clone().unwrap_or_default();
            }
            prop.structure = Some(structure);
        } else if prop.cut.made_of.is_none() && keys.body.shape.is_some_and(|shape| shape != Shape::Sphere) {
            prop.cut.cut = Cut::Fan;
        }
        for settings in [root, table].into_iter().filter_map(|table| table.get("break")) {
            settings.set_keys(&mut prop.cut, no_effects)?;
            settings.set_keys(&mut prop.shatter, no_effects)?;
            if let Some(name) = settings.get("on_hit") {
                prop.shatter.on_hit = Some(self.effect(root, name, 0)?);
            }
            if settings.get("inside").or(settings.get("inside_picture")).is_some() {
                prop.cut.inside_material = self.inside_picture(settings)?;
            }
        }
        Ok(prop)
    }

    fn made_of(&mut self, node: &Node, own: &[Substance]) -> Result<Substance, Error> {
        let word = node.to().unwrap_or_default();
        match Substance::named_among(word, own) {
            Some(substance) => Ok(substance),
            None if is_file_name(word) => self.substance_file(&self.locate(node)?),
            None => Err(node.place.unknown("substance", word, own.iter().map(|it| &*it.name).chain(Substance::NAMES))),
        }
    }

    /// The morph that a trigger gives its object, if it has any keys about that.
    pub(super) fn new_morph(
        &mut self,
        table: &Node,
        object: Option<(&Node, &Mesh)>,
    ) -> Result<Option<MorphDef>, Error> {
        match object {
            _ if MORPH_KEYS.iter().all(|key| table.get(key).is_none()) => Ok(None),
            Some((object, mesh)) => self.morph(table, object, mesh),
            None => table.refuse(&MORPH_KEYS, "an `object`").map(|()| None),
        }
    }

    fn morphing_model(&mut self, object: &Node) -> Result<Option<Rc<Model>>, Error> {
        Ok(match object.get("model").map(|node| self.figure(object, node)).transpose()? {
            Some(Figure::File(model)) if !model.morph_targets.is_empty() => Some(model),
            _ => None,
        })
    }

    /// What `table` says of the morph of `object`, whose mesh may since have been tinted.
    fn morph(&mut self, table: &Node, object: &Node, mesh: &Mesh) -> Result<Option<MorphDef>, Error> {
        let Some(model) = self.morphing_model(object)? else {
            return table.refuse(&MORPH_KEYS, "a model with morph targets").map(|()| None);
        };
        let morpher = object.accept(flinders::Morpher::new(mesh, &model.morph_targets, &model.weight_animations))?;
        let (mut def, keys) = (MorphDef::new(&morpher), table.typed::<MorphTable>()?);
        if let Some((node, weights)) = table.get("weights").zip(keys.weights) {
            if weights.len() > model.morph_targets.len() {
                let help = format_args!("the model has {}", model.morph_targets.len());
                return Err(node.place.mistake("there are more weights than morph targets", help));
            }
            def.weights = model.spread_weights(&weights);
        }
        let names = Vec::from_iter(morpher.animations().map(|(name, _)| name));
        def.animation = match table.get("animation") {
            Some(node) => animation(node, &names)?,
            None => (!names.is_empty() && table.get("weights").is_none()).then_some(0),
        };
        (def.speed, def.looping) = (keys.animation_speed.unwrap_or(def.speed), keys.r#loop.unwrap_or(def.looping));
        Ok(Some(def))
    }
}

fn animation(node: &Node, names: &[&str]) -> Result<Option<u32>, Error> {
    if let Some(name) = node.to::<&str>() {
        let index = names.iter().position(|known| *known == name).map(|index| Some(index as u32));
        return index.ok_or_else(|| node.place.unknown("animation", name, names.iter().copied()));
    }
    let index = node.to::<u32>().or((node.to() == Some(true)).then_some(0));
    if index.is_some_and(|index| index as usize >= names.len()) {
        let help = format_args!("they are counted from 0, and the model has {}", names.len());
        return Err(node.place.mistake("there is no such animation", help));
    }
    Ok(index)
}

/// One number is about y.
fn angles(degrees: Option<OneOrThree>) -> [f32; 3] {
    match degrees {
        Some(Either::One(about_y)) => [0.0, about_y, 0.0],
        Some(Either::Other(all)) => all,
        None => [0.0; 3],
    }
}

fn coloured(table: &Node, colour: Option<Colour>, mesh: &Mesh) -> Result<Mesh, Error> {
    colour.map_or(Ok(mesh.clone()), |Colour(colour)| table.accept(tinted(mesh, colour)))
}

fn tinted(mesh: &Mesh, colour: [u8; 4]) -> Result<Mesh, flinders::Error> {
    (0..).zip(mesh.materials()).try_fold(mesh.clone(), |tinted, (index, material)| {
        let mut material = material.clone();
        material.colour = [0, 1, 2, 3].map(|at| (u16::from(material.colour[at]) * u16::from(colour[at]) / 255) as u8);
        if colour[3] < u8::MAX {
            material.blend = flinders::Blend::Alpha;
        }
        tinted.with_material(index, material)
    })
}

fn shape(table: &Node, keys: &LevelTable, metre: f32) -> Result<Mesh, Error> {
    let Some(shape) = keys.shape else {
        return Err(table.place.mistake("this has no `model` or `shape`", r#"add `model = "crate"`, for example"#));
    };
    if shape != Shape::Polygon {
        table.refuse(&["sides", "corners"], r#"`shape = "polygon"`"#)?;
    }
    if shape != Shape::Domino {
        table.refuse(&["pips"], r#"`shape = "domino"`"#)?;
    }
    if let Some(node) = table.get("size").filter(|node| shape != Shape::Cuboid && node.items().len() > 1) {
        return Err(node.place.mistake("only a cuboid has three sizes", "give one, and stretch it with `scale`"));
    }
    table.at_most_one_of(&["corners", "sides"])?;
    table.at_most_one_of(&["corners", "size"])?;
    let size = keys.size.map_or([metre; 3], Either::all);
    let (radius, sides) = (size[0] / 2.0, keys.sides.unwrap_or(6));
    let corner = |number: u16| {
        let (sin, cos) = libm::sincosf(TAU * (f32::from(number) + 0.5) / f32::from(sides));
        [radius * sin, -radius * cos, 0.0]
    };
    table.accept(match shape {
        Shape::Cuboid => Mesh::cuboid(size),
        Shape::Dodecahedron => Mesh::dodecahedron(radius),
        Shape::Domino => Mesh::domino(size[0], keys.pips.unwrap_or([3, 5])),
        Shape::Sphere => Mesh::sphere(radius, SPHERE_SEGMENTS),
        Shape::Polygon => Mesh::polygon(&keys.corners.clone().unwrap_or_else(|| (0..sides).map(corner).collect())),
    })
}
