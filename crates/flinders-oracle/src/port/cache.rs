//! Agreements from an earlier run, kept with all that they depended on.
//!
//! A check is deterministic, so it would agree again if the original, the settings, the types, and every piece of the
//! port that it ran or touched are the same.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::path::Path;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::unit::Unit;
use super::{FunctionReport, Job, Verdict};
use crate::types::{PartKind, Type, TypeId, Types};
use crate::{Error, files};

const FORMAT: &str = "flinders-oracle-check-cache";
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cache {
    format: String,
    /// By title. Any that an earlier version wrote differently is dropped.
    functions: BTreeMap<String, serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Of all but the pieces.
    context: u64,
    pieces: BTreeMap<String, u64>,
    variables: BTreeMap<String, u64>,
    report: FunctionReport,
}

/// What of the port a check ran or touched.
#[derive(Default)]
pub(super) struct Used {
    /// The indices of the pieces that ran, and of those that were touched.
    pub(super) functions: BTreeSet<usize>,
    pub(super) data: BTreeSet<usize>,
    /// By their addresses in the original.
    pub(super) variables: BTreeSet<u32>,
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = XxHash64::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Of all that generating one depends on, a few pointers deep.
fn type_digest(types: &Types, id: TypeId) -> u64 {
    let (mut pending, mut seen, mut all) = (vec![id], Vec::new(), Vec::new());
    while let Some(id) = pending.pop().map(|id| types.resolve(id)).filter(|_| seen.len() < 64) {
        if seen.contains(&id) {
            continue;
        }
        seen.push(id);
        match types.get(id) {
            Type::Function(signature) => {
                all.push(digest((
                    signature.is_variadic,
                    signature.parameters.iter().map(|it| &it.0).collect::<Vec<_>>(),
                )));
                pending.extend(signature.parameters.iter().map(|it| it.1).chain([signature.result]));
            }
            Type::Array(element, count) => {
                all.push((*count).into());
                pending.push(*element);
            }
            _ => all.extend(types.parts(id, "", 0, &|_| true).into_iter().map(|part| match part.kind {
                PartKind::Number(number) => digest((part.name, part.address, number)),
                PartKind::Pointer(target) => {
                    pending.push(target);
                    digest((part.name, part.address))
                }
            })),
        }
    }
    digest((all, types.is_constant(id)))
}

fn context(job: &Job) -> u64 {
    let signature = job.types.declaration(&job.piece.name).map(|id| type_digest(job.types, id));
    let patches: Vec<_> = job.unit.patches.iter().map(|patch| (patch.address, patch.port)).collect();
    digest((env!("CARGO_PKG_VERSION"), job.files_digest, job.settings, job.original, signature, patches))
}

/// The nameless pieces of a section share a key.
fn piece_digest(unit: &Unit, key: &str) -> u64 {
    digest(
        unit.image
            .pieces
            .iter()
            .filter(|piece| piece.key == key)
            .map(|piece| (piece.digest, piece.class, &piece.original))
            .collect::<Vec<_>>(),
    )
}

fn variable_digest(job: &Job, name: &str) -> u64 {
    job.types.variable(name).map_or(0, |id| type_digest(job.types, id))
}

impl Cache {
    /// Some other file is refused, since it would be written over.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        if std::fs::metadata(path).ok().is_none_or(|file| file.is_file() && file.len() == 0) {
            return Ok(Self { format: FORMAT.into(), ..Self::default() });
        }
        let cache = serde_json::from_slice::<Self>(&files::read_bytes(path, LARGEST_FILE)?)
            .ok()
            .filter(|cache| cache.format == FORMAT);
        cache.ok_or_else(|| {
            Error::format(path.display(), "it is not the record of an earlier check: delete it, or name another file")
        })
    }

    pub(super) fn save(&self, path: &Path) -> Result<(), Error> {
        files::write(path, serde_json::to_string(self).map_err(|error| Error::format(path.display(), error))? + "\n")
    }

    pub(super) fn find(&self, title: &str, job: &Job) -> Option<FunctionReport> {
        let entry = Entry::deserialize(self.functions.get(title)?).ok()?;
        let is_same = entry.context == context(job)
            && entry.pieces.contains_key(&job.piece.key)
            && entry.pieces.iter().all(|(key, &digest)| piece_digest(job.unit, key) == digest)
            && entry.variables.iter().all(|(name, &digest)| variable_digest(job, name) == digest);
        is_same.then_some(FunctionReport { reused: true, ..entry.report })
    }

    pub(super) fn keep(&mut self, job: &Job, report: &FunctionReport, used: &Used) {
        if report.verdict != Verdict::Agrees {
            self.functions.remove(&report.title());
            return;
        }
        let keys = used.functions.union(&used.data).map(|&index| &job.unit.image.pieces[index].key);
        let names =
            used.variables.iter().filter_map(|&address| job.unit.variable_at(address)).map(|variable| &variable.name);
        let entry = Entry {
            context: context(job),
            pieces: keys.map(|key| (key.clone(), piece_digest(job.unit, key))).collect(),
            variables: names.map(|name| (name.clone(), variable_digest(job, name))).collect(),
            report: report.clone(),
        };
        self.functions.insert(report.title(), serde_json::to_value(entry).unwrap_or_default());
    }
}
