//! From a track file to a [`TrackDef`].

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use flinders::track::{self, Face, Link, PathPoint, Pose, TrackDef, Up};

use super::check::check;
use super::library::{Library, named_at};
use super::node::Node;
use super::place::ticked;
use super::schema::schema;
use super::tables::track::{FaceTable, LinkTable, NodeTable, Point, StartTable, TrackFileTable, TrackTable};
use super::tables::{Axis, Either};
use crate::track::DEFAULT_WIDTH;
use crate::{Error, Model, Source};

/// No scene or effect has these keys at its top.
const OWN_KEYS: [&str; 3] = ["track", "node", "link"];

static SCHEMA: LazyLock<serde_json::Value> = LazyLock::new(schema::<TrackFileTable>);

pub(crate) fn track_schema() -> String {
    format!("{:#}\n", *SCHEMA)
}

/// Whether some TOML is meant as a track, even if it has mistakes.
pub(crate) fn is_track(text: &str) -> bool {
    if let Ok(root) = Node::parse(Path::new(""), text.to_owned()) {
        return OWN_KEYS.iter().any(|key| root.get(key).is_some());
    }
    let first_keys = text.lines().filter_map(|line| line.split(['.', '=', ']', '#']).next());
    first_keys.map(|key| key.trim_matches([' ', '\t', '[', '"', '\''])).any(|key| OWN_KEYS.contains(&key))
}

/// The track, and the model that gives its faces.
pub(crate) fn read_track(source: &Source, path: &Path, text: String) -> Result<(TrackDef, Option<Model>), Error> {
    let root = Node::parse(path, text)?;
    // The limits on a track's lists are the engine's.
    check(&root, &SCHEMA, usize::MAX)?;
    let setting = |key| root.get("track")?.get(key);
    let keys: TrackTable = root.get("track").map(Node::typed).transpose()?.unwrap_or_default();
    let faces: Vec<Face> = root.each("face").iter().map(face).collect::<Result<_, _>>()?;
    let has_own_ground = keys.model.is_some() || faces.iter().any(|face| face.bits == Face::GROUND);
    let metre = keys.metre.unwrap_or(1.0);
    let width = keys.width.unwrap_or(if has_own_ground { 0.0 } else { DEFAULT_WIDTH * metre });
    let has_graph = !(root.each("node").is_empty() && root.each("link").is_empty());
    let paths = match (setting("points").filter(|points| !points.items().is_empty()), has_graph) {
        (Some(_), false) => TrackDef::circuit(points(keys.points, width, false)),
        (None, true) => graph(&root, setting("line"), width)?,
        (Some(points), true) => {
            return Err(points.place.mistake("`points` cannot go with nodes and links", "keep one or the other"));
        }
        (None, false) => {
            let help = "add `points` under [track], or [[node]] and [[link]] tables";
            return Err(root.get("track").unwrap_or(&root).place.mistake("this track has no path", help));
        }
    };
    let start = |table: &Node| {
        table.typed().map(|StartTable { at, forward }| Pose::precise(at, forward.unwrap_or_default(), [0.0; 3]))
    };
    let starts: Vec<_> = root.each("start").iter().map(start).collect::<Result<_, _>>()?;
    let up = if keys.up == Some(Axis::Z) { Up::Z } else { Up::Y };
    let mut def = paths.up(up).metre(metre).faces(faces).starts(starts);
    if let Some((node, spacing)) = setting("smooth").zip(keys.smooth) {
        def = node.accept(def.smoothed(spacing))?;
    }
    let model = |node| named_at(node, Model::read(source, Library::new(source).locate(node)?));
    Ok((def, setting("model").map(model).transpose()?))
}

fn points(written: Option<Vec<Point>>, width: f64, walls: bool) -> Vec<PathPoint> {
    let point = |written| match written {
        Either::One(at) => PathPoint::at(at).width(width).walls(walls),
        Point::Other(keys) => PathPoint::at(keys.at)
            .widths([keys.left, keys.right].map(|side| side.unwrap_or(keys.width.unwrap_or(width) / 2.0)))
            .gap(keys.gap.unwrap_or(false))
            .walls(keys.walls.unwrap_or(walls))
            .value(keys.value.unwrap_or(0)),
    };
    written.into_iter().flatten().map(point).collect()
}

fn face(table: &Node) -> Result<Face, Error> {
    let FaceTable { corners, wall } = table.typed()?;
    if corners.len() < 3 {
        return Err(table.get("corners").unwrap_or(table).place.mistake("a face has fewer than three corners", ""));
    }
    Ok(Face::new(corners, if wall == Some(true) { Face::WALL } else { Face::GROUND }))
}

fn graph(root: &Node, line: Option<&Node>, width: f64) -> Result<TrackDef, Error> {
    let (nodes, mut indices) = (root.each("node"), BTreeMap::new());
    for (index, node) in (0u32..).zip(nodes.iter().filter_map(|table| table.get("name"))) {
        let name: &str = node.to().unwrap_or_default();
        if indices.insert(name, index).is_some() {
            let message = format_args!("there is already a node called {}", ticked(name));
            return Err(node.place.mistake(message, "give each a name of its own"));
        }
    }
    let find = |node: Option<&Node>| {
        let Some(node) = node else { return Ok(0) };
        let name: &str = node.to().unwrap_or_default();
        indices.get(name).copied().ok_or_else(|| node.place.unknown("node", name, indices.keys().copied()))
    };
    let place =
        |table: &Node| table.typed().map(|NodeTable { at, value, .. }| track::Node::at(at).value(value.unwrap_or(0)));
    let mut def = TrackDef::default().nodes(nodes.iter().map(place).collect::<Result<Vec<_>, _>>()?).line(find(line)?);
    for table in root.each("link") {
        let (from, to, keys) = (find(table.get("from"))?, find(table.get("to"))?, table.typed::<LinkTable>()?);
        let (width, walls) = (keys.width.unwrap_or(width), keys.walls.unwrap_or(false));
        let mut points = points(keys.points, width, walls);
        // The road from the node has the link's settings, and not those of a first point farther on.
        let start = def.nodes[from as usize].position;
        if points.first().is_none_or(|first| first.position != start) {
            points.insert(0, PathPoint::at(start).width(width).walls(walls));
        }
        def.links.push(Link::new(from, to, points));
    }
    Ok(def)
}
