//! Timing in turns, and the table of results.

use std::fmt::Write;
use std::time::Instant;

use anyhow::Result;

/// One turn of one side. It sets up, times the work with [`seconds`], checks the result and gives the time.
pub type Side<'a> = &'a mut dyn FnMut() -> Result<f64>;

struct Row {
    name: &'static str,
    unit: &'static str,
    ours: f64,
    peer: f64,
    target: f64,
}

pub struct Report {
    once: bool,
    rows: Vec<Row>,
    notes: Vec<String>,
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

impl Report {
    pub fn new(once: bool) -> Self {
        Self { once, rows: Vec::new(), notes: Vec::new() }
    }

    pub fn turns(&self, wanted: usize) -> usize {
        if self.once { 1 } else { wanted }
    }

    /// Runs the sides in turn, and gives each one's best time: noise only ever adds.
    pub fn best_of<const N: usize>(&self, turns: usize, mut sides: [Side<'_>; N]) -> Result<[f64; N]> {
        let mut best = [f64::INFINITY; N];
        for _ in 0..self.turns(turns) {
            for (best, side) in best.iter_mut().zip(&mut sides) {
                *best = best.min(side()?);
            }
        }
        Ok(best)
    }

    /// Adds a comparison of costs, whose ratio of `peer` over `ours` should reach `target`.
    pub fn row(&mut self, name: &'static str, unit: &'static str, [ours, peer]: [f64; 2], target: f64) {
        self.rows.push(Row { name, unit, ours, peer, target });
    }

    /// Adds a figure that has no target.
    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub fn to_json(&self) -> String {
        let ratios = self.rows.iter().map(|row| (row.name.to_owned(), (row.peer / row.ours).into()));
        serde_json::Value::Object(ratios.collect()).to_string()
    }

    pub fn to_table(&self) -> String {
        let mut table = String::from("| Row | Unit | Flinders | Peer | Ratio | Target |\n|---|---|--:|--:|--:|--:|\n");
        for Row { name, unit, ours, peer, target } in &self.rows {
            let verdict = if peer / ours < *target { " (missed)" } else { "" };
            let [ours, peer, ratio] = [*ours, *peer, peer / ours].map(figure);
            writeln!(table, "| `{name}` | {unit} | {ours} | {peer} | {ratio} | {target}{verdict} |").ok();
        }
        self.notes.iter().fold(table, |text, note| text + "\n- " + note)
    }
}

/// Three significant digits, or all of the whole part.
pub fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}
