//! Counts a run's events, for its summary and so that no limit is met in silence.

use std::collections::BTreeMap;
use std::fmt;

use flinders::{Event, EventKind, World};
use serde_json::{Value, json};

const CHAIN_CUT: &str =
    "a chain of effects reached its limit, and was cut short: it is past `chain_depth`, or too many began in one step";

/// What has happened in a [`Run`](crate::Run).
#[derive(Clone, Debug, Default)]
pub struct Tally {
    most_flights: u32,
    most_decals: u32,
    most_ribbons: u32,
    hits: u64,
    damage: u64,
    sounds: BTreeMap<String, u64>,
    refused: u64,
    /// Of those refused, the pieces that were merged into others.
    merged: u64,
    retired: u64,
    chains_cut: u64,
    limits_met: Vec<String>,
}

impl Tally {
    pub(super) fn new(world: &World) -> Self {
        let mut tally = Self::default();
        tally.measure(world);
        tally
    }

    fn measure(&mut self, world: &World) {
        self.most_flights = self.most_flights.max(world.flight_count());
        self.most_decals = self.most_decals.max(world.decal_count());
        self.most_ribbons = self.most_ribbons.max(world.ribbon_count());
    }

    /// To be called once after each step.
    pub(super) fn count(&mut self, world: &World) {
        self.measure(world);
        for event in world.events() {
            match event.kind {
                EventKind::Hit(hit) => (self.hits, self.damage) = (self.hits + 1, self.damage + u64::from(hit.damage)),
                EventKind::Sound(cue) => *self.sounds.entry(cue.to_string()).or_default() += 1,
                EventKind::PoolFull { refused, retired, .. } => {
                    // The classic pool is small, and fills as the original games' did.
                    if self.refused + self.retired == 0 && !world.rules().is_classic() {
                        let (count, fate) =
                            if refused > 0 { (refused, "were not made") } else { (retired, "ended early") };
                        self.limits_met.push(format!(
                            "the world is full, so {count} pieces or particles {fate}: raise `capacity` under [world]"
                        ));
                    }
                    self.refused += u64::from(refused);
                    let is_break =
                        |other: Event| other.launch == event.launch && matches!(other.kind, EventKind::Exploded(_));
                    if refused > 0 && !world.rules().is_classic() && world.events().any(is_break) {
                        self.merged += u64::from(refused);
                    }
                    self.retired += u64::from(retired);
                }
                EventKind::ChainLimit => {
                    self.limits_met.extend((self.chains_cut == 0).then(|| CHAIN_CUT.to_owned()));
                    self.chains_cut += 1;
                }
                _ => {}
            }
        }
    }

    /// Whether anything has flown.
    pub fn has_flown(&self) -> bool {
        self.most_flights > 0
    }

    /// A warning for each limit of a scene's world that has been met, as of when it first was. It only grows.
    pub fn limits_met(&self) -> &[String] {
        &self.limits_met
    }

    /// Adds its counts to a JSON object.
    pub fn summary(&self, mut fields: Value) -> Value {
        let Self { most_flights, hits, damage, sounds, refused, retired, chains_cut, .. } = self;
        let counts = [("hits", hits), ("damage", damage), ("refused", refused), ("retired", retired)];
        counts.into_iter().for_each(|(name, count)| fields[name] = json!(count));
        (fields["most_flights"], fields["chains_cut"]) = (json!(most_flights), json!(chains_cut));
        (fields["decals"], fields["ribbons"]) = (json!(self.most_decals), json!(self.most_ribbons));
        fields["sounds"] = json!(sounds);
        fields
    }

    /// Warnings of all that those limits have cost.
    pub fn losses(&self) -> Vec<String> {
        let were = |count: u64, what: &str| match count {
            1 => format!("1 flight was {what}"),
            _ => format!("{count} flights were {what}"),
        };
        let (merged, unmade) = (self.merged, self.refused - self.merged);
        let pieces = if merged == 1 { "piece" } else { "pieces" };
        let losses = [
            (merged, format!("what broke was cut more coarsely, into {merged} fewer {pieces}")),
            (unmade, were(unmade, "not made")),
            (self.retired, were(self.retired, "ended early")),
        ];
        let losses = Vec::from_iter(losses.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words));
        let pool = (!losses.is_empty()).then(|| format!("the pool was full: {}", losses.join("; ")));
        pool.into_iter().chain((self.chains_cut > 0).then(|| CHAIN_CUT.to_owned())).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = |(count, noun): (u64, &str)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let counts = [(self.most_flights.into(), "flight"), (self.hits, "hit"), (self.sounds.values().sum(), "sound")];
        let [flights, hits, sounds] = counts.map(words);
        let others = [(self.most_decals.into(), "decal"), (self.most_ribbons.into(), "ribbon")];
        let others = String::from_iter(
            others.into_iter().filter(|(count, _)| *count > 0).map(|other| format!(", {}", words(other))),
        );
        write!(formatter, "up to {flights}{others} at once, {hits} and {sounds}")
    }
}
