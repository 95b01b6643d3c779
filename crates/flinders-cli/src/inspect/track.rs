//! What `inspect` says of a track.

use std::path::Path;

use flinders::Texture;
use flinders::track::Up;
use flinders_assets::{Lines, Model, Source, TrackFile};
use serde_json::json;

use super::{Args, Report};

const MOST_LISTED: usize = 100;

pub(super) fn of_track(args: &Args) -> anyhow::Result<Report> {
    report(args, args.track.read(&args.file)?)
}

fn report(args: &Args, TrackFile { track, files, warnings, .. }: TrackFile) -> anyhow::Result<Report> {
    let (def, problems) = (track.to_def(), track.problems());
    let mut listed: Vec<String> = problems.iter().take(MOST_LISTED).map(ToString::to_string).collect();
    if problems.len() > MOST_LISTED {
        listed.push(format!("and {} more", problems.len() - MOST_LISTED));
    }
    let fields = json!({
        "kind": "track",
        "lap_length": (track.lap_length() * 1e4).round() / 1e4,
        "circuit": track.is_circuit(),
        "up": if def.up == Up::Y { "y" } else { "z" },
        "nodes": def.nodes.len(),
        "links": def.links.len(),
        "points": def.links.iter().map(|link| link.points.len()).sum::<usize>(),
        "track_faces": track.faces().count(),
        "starts": def.starts.len(),
        "problems": listed,
    });
    let map = args.output.as_ref().map(|_| flinders_demo::track_map(&track));
    let pixels = map.map(|map| Texture::new(map.size()[0], map.size()[1], map.rgba().to_vec())).transpose()?;
    Ok(Report { fields, pixels, files, warnings })
}

fn has_lines(path: &Path) -> bool {
    Lines::read(&Source::disk(), path).is_ok_and(|lines| !lines.segments.is_empty())
}

/// A model with lines on it may be a track too, and one with only lines is nothing else. Since lines are as often
/// decoration, what is wrong with them as a track is a warning only when its map is asked for.
pub(super) fn of_model_or_track(args: &Args) -> anyhow::Result<Report> {
    let model = Model::load(&args.file).map(super::of_model);
    if !has_lines(&args.file) {
        return Ok(model?);
    }
    let Ok(mut model) = model else { return of_track(args) };
    let track = match args.track.read(&args.file) {
        file if args.output.is_some() => report(args, file?)?,
        Ok(file) if file.is_on_ground() => Report { warnings: model.warnings, ..report(args, file)? },
        _ => return Ok(model),
    };
    for (name, value) in track.fields.as_object().into_iter().flatten().filter(|(name, _)| *name != "kind") {
        model.fields[name] = value.clone();
    }
    Ok(Report { fields: model.fields, ..track })
}
