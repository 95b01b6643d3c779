//! The calls, and their replies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flinders::{Effect, EmitDef, EventKind, FlightId, Found, QueryDef, Transform, Tuning, Viewpoint};
use flinders_host::{Breakable, Condition, Impact, Key, Moment, Options, Stage, Thing, Told, preset, read_effect};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Result;
use crate::arrays::{Array, Inbox, Outbox};
use crate::frame::{Painter, hex};
use crate::things::{GivenModel, GivenShape, Matrix, Number, Owner};

type Point = [f32; 3];

/// As many as physics engines commonly take.
const HULL_CORNERS: usize = 32;

pub(crate) struct Session {
    stage: Stage<Owner>,
    painter: Painter,
    /// By a preset's name or a file's address.
    effects: BTreeMap<String, Effect>,
    snapshots: BTreeMap<u32, Moment<Owner>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Call {
    Types,
    Create(Value),
    AddCollider { shape: GivenShape, matrix: Matrix, options: Value, of: Option<Key>, owner: u32 },
    AddBreakable { model: GivenModel, matrix: Matrix, options: Value, own_inside: bool, owner: u32 },
    AddEmitter { effect: String, matrix: Matrix, options: Value, owner: u32 },
    Remodel { key: Key, model: GivenModel, matrix: Matrix, owner: u32 },
    Place(Key, Matrix),
    Tune(Key, Value),
    Remove(Key),
    Reset(Key),
    Shatter(Key, Impact),
    Strike(Key, Point, Point, Value),
    Hit(Point, Point, Value),
    Blast(Point, Value),
    Emit(String, Point, Value),
    Impulse(u64, Point, Option<Point>),
    ClearDebris(f32),
    CastRay { origin: Point, direction: Point, distance: Option<f32>, pieces: bool, collision_mask: u32 },
    ReadEffect { name: String, path: PathBuf, files: BTreeMap<PathBuf, Option<Array>> },
    Pieces(Key),
    Remains(Key),
    Changes,
    Step,
    Status,
    Hash,
    Snapshot(u32),
    Restore(u32),
    Forget(u32),
    Frame { fraction: f32, view: [Point; 4], lights: usize },
}

pub(crate) fn answer(session: &mut Option<Session>, json: &[u8], inbox: Inbox<'_>, out: &mut Outbox) -> Result<Value> {
    // JSON has null in place of those.
    let unclear = |error: serde_json::Error| match error.to_string() {
        why if why.starts_with("invalid type: null, expected f32") => "a number is NaN, infinite or missing".to_owned(),
        why => why.split(" at line ").next().unwrap_or_default().to_owned(),
    };
    match (serde_json::from_slice(json).map_err(unclear)?, session) {
        (Call::Types, _) => Ok(crate::keys::typescript().into()),
        (Call::Create(options), session) => {
            let (stage, (painter, effects, snapshots)) = (Stage::new(&Options::read(options)?)?, Default::default());
            Ok(session.insert(Session { stage, painter, effects, snapshots }).stage.world().step_rate().into())
        }
        (call, Some(session)) => session.answer(call, inbox, out),
        (_, None) => Err("there is no world".into()),
    }
}

fn tuning(options: &mut Options) -> Result<Tuning> {
    let mut share = |name| options.get(name).map(|share| share.unwrap_or(1.0));
    let tuning = Tuning::default().rate(share("rate")?).speed(share("speed")?).size(share("size")?);
    Ok(tuning.colour(options.get("color")?.unwrap_or([1.0; 4])))
}

fn emit_def(options: Value) -> Result<EmitDef> {
    let mut options = Options::new(options)?;
    let mut def = EmitDef::default().tuning(tuning(&mut options)?).scale(options.get("scale")?.unwrap_or(1.0));
    (def.toward, def.target) = (options.get("toward")?, options.get("target")?);
    def.velocity = options.get("velocity")?.unwrap_or_default();
    Ok(options.finish().map(|()| def)?)
}

fn tell(Told { event, source, target }: Told<Owner>) -> Option<Value> {
    let (position, [source, target]) = (event.position, [source, target].map(|owner| Some(owner?.0)));
    Some(match event.kind {
        EventKind::Hit(hit) => json!({
            "type": "hit", "position": position, "source": source, "target": target, "normal": hit.normal,
            "speed": hit.speed, "damage": hit.damage,
        }),
        EventKind::Sound(name) => json!({ "type": "sound", "position": position, "source": source, "name": *name }),
        EventKind::Loosened(loss) => {
            json!({ "type": "loosened", "position": position, "source": source, "count": loss.count, "standing": loss.share })
        }
        _ => return None,
    })
}

impl Session {
    fn effect(&mut self, name: &str) -> Result<Effect> {
        if !self.effects.contains_key(name) {
            self.effects.insert(name.into(), preset(name)?);
        }
        Ok(self.effects[name].clone())
    }

    /// Gives the files that it still needs, or else its warnings.
    fn read_effect(
        &mut self,
        name: String,
        path: &Path,
        files: &BTreeMap<PathBuf, Option<Array>>,
        inbox: Inbox<'_>,
    ) -> Result<Value> {
        let mut wanted = Vec::new();
        let read = read_effect(path, |path| {
            wanted.extend((!files.contains_key(path)).then(|| path.to_owned()));
            inbox.read((*files.get(path)?)?).ok()
        });
        if !wanted.is_empty() {
            return Ok(json!({ "wanted": wanted, "warnings": [] }));
        }
        let file = read?;
        self.effects.insert(name, file.effect);
        Ok(json!({ "wanted": [], "warnings": file.warnings }))
    }

    fn pieces(&self, key: Key, out: &mut Outbox) -> Result<Value> {
        let (fracture, _) = self.stage.fracture(key).ok_or("it is not a breakable in this world")?;
        let pieces = fracture.pieces().iter().map(|piece| {
            let corners = piece.triangles().flat_map(|triangle| fracture.mesh().triangles()[triangle as usize]);
            json!({
                "center": piece.centre(), "volume": piece.volume(), "mass": piece.mass(),
                "triangles": out.write("f32", corners.map(|corner| fracture.mesh().vertex(corner).position)),
                "hull": out.write("f32", fracture.hull(piece, HULL_CORNERS).points),
            })
        });
        Ok(pieces.collect())
    }

    fn remains(&self, key: Key, out: &mut Outbox) -> Option<Value> {
        let (remains, (_, transform)) = (self.stage.remains(key)?, self.stage.fracture(key)?);
        let positions = out.write("f32", remains.mesh().vertices().map(|vertex| transform.apply(vertex.position)));
        let indices = out.write("u32", remains.mesh().triangles().iter().copied());
        Some(json!({ "positions": positions, "indices": indices, "standing": remains.share() }))
    }

    fn answer(&mut self, call: Call, inbox: Inbox<'_>, out: &mut Outbox) -> Result<Value> {
        let (stage, owned) = (&mut self.stage, |number| Owner::new(Number(number)));
        match call {
            Call::Types | Call::Create(_) => {}
            Call::AddCollider { shape, matrix, options, of, owner } => {
                let (owner, thing) = (owned(owner), Thing::Collider(shape.def(options, inbox)?, of));
                return Ok(stage.add(thing, matrix.into(), owner)?.into());
            }
            Call::AddBreakable { model, matrix, options, own_inside, owner } => {
                let (owner, mut options, model) =
                    (owned(owner), Options::new(options)?, model.build(&matrix.into(), inbox)?);
                let [effect, on_hit] = ["effect", "on_hit"].map(|name| options.get::<String>(name));
                let mut how = Breakable::read(options)?;
                how.effect = effect?.map(|name| self.effect(&name)).transpose()?;
                how.shatter.on_hit = on_hit?.map(|name| self.effect(&name)).transpose()?;
                how.has_own_inside = own_inside;
                return Ok(self.stage.add(Thing::Breakable(model, how), matrix.into(), owner)?.into());
            }
            Call::AddEmitter { effect, matrix, options, owner } => {
                let (owner, thing) = (owned(owner), Thing::Emitter(self.effect(&effect)?, emit_def(options)?));
                return Ok(self.stage.add(thing, matrix.into(), owner)?.into());
            }
            Call::Remodel { key, model, matrix, owner } => {
                let owner = owned(owner);
                stage.remodel(key, model.build(&matrix.into(), inbox)?, None, owner)?;
            }
            Call::Place(key, matrix) => stage.place(key, matrix.into())?,
            Call::Tune(key, options) => stage.tune(key, emit_def(options)?.tuning)?,
            Call::Remove(key) => stage.remove(key),
            Call::Reset(key) => stage.reset(key)?,
            Call::Shatter(key, impact) => return Ok(stage.shatter(key, &impact)?.is_some().into()),
            Call::Strike(key, point, way, blow) => {
                return Ok(stage.strike(key, point, way, &Options::read(blow)?)?.into());
            }
            Call::Hit(point, way, blow) => return Ok(stage.world_mut().hit(point, way, &Options::read(blow)?)?.into()),
            Call::Blast(point, blast) => stage.world_mut().blast(point, &Options::read(blast)?)?,
            Call::Emit(effect, point, options) => {
                let (effect, def) = (self.effect(&effect)?, emit_def(options)?.transform(Transform::at(point)));
                self.stage.world_mut().emit(&effect, &def)?;
            }
            Call::Impulse(piece, impulse, at) => {
                stage.world_mut().apply_impulse(FlightId::from_bits(piece), impulse, at)?
            }
            Call::ClearDebris(seconds) => stage.clear_debris(seconds)?,
            Call::CastRay { origin, direction, distance, pieces, collision_mask } => {
                let query = QueryDef::default().pieces(pieces).collision_mask(collision_mask);
                let hit = stage.world_mut().cast_ray(origin, direction, distance.unwrap_or(f32::INFINITY), &query)?;
                return Ok(json!(hit.map(|hit| json!({
                    "position": hit.position, "normal": hit.normal, "distance": hit.distance,
                    "piece": if let Found::Piece(flight) = hit.found { Some(flight.to_bits()) } else { None },
                    "owner": stage.owner_of(hit.found).map(|owner| owner.0),
                }))));
            }
            Call::ReadEffect { name, path, files } => return self.read_effect(name, &path, &files, inbox),
            Call::Pieces(key) => return self.pieces(key, out),
            Call::Remains(key) => return Ok(self.remains(key, out).into()),
            Call::Changes => {
                let word = |condition| match condition {
                    Condition::Whole => "whole",
                    Condition::Holed(_) => "holed",
                    Condition::Gone => "gone",
                };
                return Ok(stage.take_changes().into_iter().map(|(key, now)| json!([key, word(now)])).collect());
            }
            Call::Step => return Ok(stage.step().into_iter().filter_map(tell).collect()),
            Call::Status => {
                let world = stage.world();
                return Ok(
                    json!({ "steps": world.steps(), "flights": world.flight_count(), "resting": world.resting_count() }),
                );
            }
            Call::Hash => return Ok(hex(stage.world().hash()).into()),
            Call::Snapshot(number) => _ = self.snapshots.insert(number, stage.snapshot()),
            Call::Restore(number) => {
                stage.restore(self.snapshots.get(&number).ok_or("the snapshot has been disposed of")?)
            }
            Call::Forget(number) => _ = self.snapshots.remove(&number),
            Call::Frame { fraction, view: [eye, right, up, forward], lights } => {
                return Ok(self.painter.frame(stage, fraction, &Viewpoint { eye, right, up, forward }, lights, out));
            }
        }
        Ok(Value::Null)
    }
}
