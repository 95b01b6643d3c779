//! A prop and a dense closed mesh, each into 50 solid pieces. Manifold runs in a Python process, between our turns.

use std::cell::Cell;
use std::collections::HashMap;
use std::f32::consts::TAU;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use flinders::{CutDef, Fracture, Mesh, Piece};
use serde_json::{Value, json};

use crate::report::{Report, figure, seconds};

const PIECES: u32 = 50;

/// Closed parts, each an outline of radii and heights that is turned about y. An outline that does not end on the axis is a ring.
fn turned(outlines: &[&[[f32; 2]]], sides: u32) -> Result<Mesh> {
    let (mut points, mut triangles, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    for (edge, side) in
        outlines.iter().flat_map(|it| it.windows(2)).flat_map(|edge| (0..sides).map(move |it| (edge, it)))
    {
        let [a, b, c, d] = [(0, side), (0, side + 1), (1, side + 1), (1, side)].map(|(end, side): (usize, u32)| {
            let ([radius, height], (sin, cos)) = (edge[end], (TAU * (side % sides) as f32 / sides as f32).sin_cos());
            let point = [radius * sin + 0.0, height, radius * cos + 0.0];
            *numbers.entry(point.map(f32::to_bits)).or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            })
        });
        triangles.extend([[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c));
    }
    Ok(Mesh::from_triangles(&points, &triangles)?)
}

/// A barrel a metre high, and two hoops that are sunk in it.
fn barrel() -> Result<Mesh> {
    let body = [
        [0.0, 0.04],
        [0.3, 0.04],
        [0.3, 0.0],
        [0.33, 0.0],
        [0.4, 0.3],
        [0.4, 0.7],
        [0.33, 1.0],
        [0.3, 1.0],
        [0.3, 0.96],
        [0.0, 0.96],
    ];
    let hoop = |at: f32| [[0.35, at], [0.405, at], [0.405, at + 0.07], [0.35, at + 0.07], [0.35, at]];
    turned(&[&body, &hoop(0.17), &hoop(0.76)], 18)
}

/// A rippled ball.
fn boulder() -> Result<Mesh> {
    let point = |ring: u8| {
        let angle = TAU / 2.0 * f32::from(ring) / 51.0;
        let radius = 0.5 + 0.03 * (9.0 * angle).sin();
        [if ring == 51 { 0.0 } else { radius * angle.sin() }, -radius * angle.cos()]
    };
    turned(&[&Vec::from_iter((0..=51).map(point))], 50)
}

pub fn run(report: &mut Report) -> Result<()> {
    let mut python = Command::new("python3");
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/manifold_cut.py")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut python = python.spawn().context("python3 did not start")?;
    let (mut asks, answers) = python.stdin.take().zip(python.stdout.take()).context("python3 has no pipes")?;
    let (mut answers, mut rows) = (BufReader::new(answers).lines(), Vec::new());
    for mesh in [barrel()?, boulder()?] {
        let def = CutDef::default().pieces(PIECES);
        let fracture = Fracture::new(&mesh, &def)?;
        ensure!(fracture.pieces().len() == PIECES as usize, "there are {} pieces", fracture.pieces().len());
        let (volume, peer_triangles) = (fracture.pieces().iter().map(Piece::volume).sum::<f64>(), Cell::new(0));
        let points = Vec::from_iter(mesh.vertices().map(|vertex| vertex.position));
        let seeds = Vec::from_iter(fracture.pieces().iter().map(Piece::centre));
        let job = json!({ "points": points, "triangles": mesh.triangles(), "seeds": seeds });
        let mut ours = || Ok(seconds(|| drop(std::hint::black_box(Fracture::new(&mesh, &def)))));
        let mut peer = || {
            writeln!(asks, "{job}")?;
            let answer: Value = answers.next().context("Manifold gave no answer")??.parse()?;
            let theirs = answer["volume"].as_f64().unwrap_or(0.0);
            ensure!((theirs / volume - 1.0).abs() < 1e-3, "the volumes are {volume} and {theirs}");
            peer_triangles.set(answer["triangles"].as_u64().unwrap_or(0));
            answer["seconds"].as_f64().context("Manifold gave no time")
        };
        let [ours, peer] = report.best_of(20, [&mut ours, &mut peer])?.map(|time| time * 1e3);
        let (model, made) = (mesh.triangles().len(), fracture.mesh().triangles().len());
        let (ours_ms, peer_ms, theirs) = (figure(ours), figure(peer), peer_triangles.get());
        report.note(format!(
            "Cutting {model} triangles: {ours_ms} ms and {made} triangles; Manifold {peer_ms} ms and {theirs}"
        ));
        rows.push([ours, peer]);
    }
    drop(asks);
    python.wait()?;
    let worse = rows.into_iter().min_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0]))).unwrap_or_default();
    report.row("cut_vs_manifold", "ms", worse, 5.0);
    Ok(())
}
