//! What the page can ask. `page/engine.js` has the same list.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use flinders_assets::{EffectFile, ErrorKind, SceneFile};
use flinders_player::{Button, Event, Key, Player, Request};
use flinders_render::Camera;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Result;
use crate::clip::{Clip, Format};
use crate::studio::Studio;
use crate::survey::{self, Survey};

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
enum Call {
    Catalogue,
    /// Its contents are the call's bytes.
    AddFile {
        path: String,
    },
    RemoveFile {
        path: String,
    },
    SetAliases {
        aliases: BTreeMap<String, String>,
    },
    Survey {
        path: PathBuf,
    },
    Open {
        path: PathBuf,
    },
    Reload,
    Key {
        code: String,
        key: String,
        down: bool,
    },
    Pointer {
        at: Option<[f32; 2]>,
    },
    Button {
        button: u8,
        down: bool,
    },
    Wheel {
        notches: f32,
    },
    Scrub {
        share: f32,
    },
    Resize {
        size: [u32; 2],
    },
    Blur,
    /// The reply's bytes are the pixels, if they have changed.
    Frame {
        seconds: f64,
    },
    /// The reply's bytes are a file that the player has saved.
    TakeRequest,
    Camera,
    /// The reply's bytes are the file.
    Export {
        path: String,
        format: Format,
        camera: Option<[[f32; 3]; 2]>,
    },
}

pub(crate) fn answer(studio: &mut Studio, json: &[u8], bytes: &[u8], out: &mut Vec<u8>) -> Result<Value> {
    match serde_json::from_slice(json)? {
        Call::Catalogue => {
            let (scenes, effects) = (Vec::from_iter(SceneFile::built_in()), Vec::from_iter(EffectFile::presets()));
            return Ok(json!({ "scenes": scenes, "effects": effects, "formats": survey::formats() }));
        }
        Call::AddFile { path } => drop(studio.files.insert(path, bytes.into())),
        Call::RemoveFile { path } => drop(studio.files.remove(&path)),
        Call::SetAliases { aliases } => studio.aliases = aliases,
        Call::Survey { path } => return Ok(json!(Survey::of(&studio.source(), &path)?)),
        Call::Open { path } => return Ok(playing(studio.open(&path)?)),
        Call::Reload => return Ok(playing(studio.reload()?)),
        Call::Key { code, key, down } => {
            let event = Key::from_names(&code, &key).map(if down { Event::KeyDown } else { Event::KeyUp });
            event.into_iter().for_each(|event| studio.handle(event));
            return Ok(json!({ "used": event.is_some() }));
        }
        Call::Pointer { at } => studio.handle(at.map_or(Event::PointerLeft, Event::PointerMoved)),
        Call::Button { button, down } => {
            let button = [Button::Left, Button::Middle, Button::Right].get(usize::from(button)).copied();
            let event = button.map(if down { Event::ButtonDown } else { Event::ButtonUp });
            event.into_iter().for_each(|event| studio.handle(event));
        }
        Call::Wheel { notches } => studio.handle(Event::Wheel(notches)),
        Call::Scrub { share } => studio.handle(Event::Scrub(share)),
        Call::Resize { size } => studio.handle(Event::Resized(size)),
        Call::Blur => studio.handle(Event::FocusLost),
        Call::Frame { seconds } => return Ok(studio.player().map_or(json!({}), |player| frame(player, seconds, out))),
        Call::TakeRequest => match studio.take_request() {
            Some(Request::Save { name, bytes, .. }) => {
                *out = bytes;
                return Ok(json!({ "save": name }));
            }
            Some(Request::Warn(text)) => return Ok(json!({ "warn": text })),
            _ => {}
        },
        Call::Camera => {
            return Ok(json!({ "camera": studio.moved_camera().map(|camera| [camera.eye, camera.target]) }));
        }
        Call::Export { path, format, camera } => {
            let camera = camera.map(|[eye, target]| Camera::new(eye, target));
            let clip = Clip::make(&studio.source(), &path, format, camera)?;
            *out = clip.bytes;
            return Ok(
                json!({ "steps": clip.steps, "hash": format!("{:016x}", clip.hash), "warnings": clip.warnings }),
            );
        }
    }
    Ok(json!({}))
}

fn frame(player: &mut Player, seconds: f64, pixels: &mut Vec<u8>) -> Value {
    if !player.advance(seconds) {
        return json!({});
    }
    let picture = player.draw();
    pixels.extend_from_slice(picture.rgba());
    let size = picture.size();
    let (world, transport) = (player.world(), player.transport());
    json!({
        "size": size,
        "title": player.title(),
        "flights": world.flight_count(),
        "eye": player.camera().eye,
        "is_running": transport.is_running,
        "is_reconstructing": transport.is_reconstructing,
        "is_steered": transport.is_steered,
        "slowness": transport.slowness,
        "share": transport.share,
        "seconds": transport.seconds,
    })
}

fn playing(player: &Player) -> Value {
    json!({ "is_race": player.world().race().is_some(), "files": Vec::<&Path>::from_iter(player.files()) })
}

/// The reply to a call that failed, with the file and the place if it has them.
pub(crate) fn failure(error: &(dyn Error + 'static)) -> Value {
    let in_file = match error.downcast_ref() {
        Some(flinders_player::Error::File(error)) => Some(error),
        _ => error.downcast_ref::<flinders_assets::Error>(),
    };
    json!({
        "error": error.to_string(),
        "path": in_file.map(flinders_assets::Error::path),
        "place": in_file.and_then(flinders_assets::Error::line_and_column),
        "lacks_a_file": in_file.is_some_and(|error| error.kind() == ErrorKind::Missing),
    })
}
