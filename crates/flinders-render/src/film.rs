//! A recorded run, drawn and compressed on every core.

use std::collections::BTreeMap;
use std::io::Write;
use std::num::NonZero;
use std::sync::{Arc, Mutex, mpsc};

use flinders::{DrawContents, DrawDecal, DrawList, DrawMesh, DrawSprite};

use crate::threads::{lock, share};
use crate::{AnimationEncoder, Camera, FilmError, Framing, Look, Picture, Renderer, SheetWriter, Stage};

/// How many frames a GIF's palette is chosen from.
const PALETTE_SAMPLES: usize = 12;
/// How long a trimmed film shows its empty stage.
const EMPTY_MS: u32 = 200;
/// A difference in a colour's level that nobody would notice.
const FAINT: u8 = 4;
/// An hour, which is the longest frame that a sprite sheet may have.
const LONGEST_SHOT_MS: u32 = 3_600_000;
/// About 2 GB.
const MOST_DRAWS: usize = 20_000_000;

/// Draws over a finished frame.
pub type Overlay = Arc<dyn Fn(&mut Picture) + Send + Sync>;

/// One frame of a [`Film`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Shot {
    /// What moves.
    pub list: DrawList,
    /// How long it shows.
    pub milliseconds: u32,
    /// Default: the film's own, which stands still and frames every shot that has none.
    pub camera: Option<Camera>,
    /// Default: none.
    pub overlay: Option<Overlay>,
}

impl Shot {
    /// A shot with no camera or overlay of its own.
    pub fn new(list: DrawList, milliseconds: u32) -> Self {
        Self { list, milliseconds, camera: None, overlay: None }
    }

    fn looks_like(&self, other: &Self) -> bool {
        fn all<T>(a: &[T], b: &[T], alike: impl Fn(&T, &T) -> bool) -> bool {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b))
        }
        let mesh = |a: &DrawMesh, b: &DrawMesh| {
            (a.transform, &a.mesh, &a.triangles, a.tint, a.style)
                == (b.transform, &b.mesh, &b.triangles, b.tint, b.style)
        };
        let sprite = |a: &DrawSprite, b: &DrawSprite| {
            let looks =
                |draw: &DrawSprite| (draw.position, draw.half_size, draw.roll, draw.streak, draw.tint, draw.blend);
            looks(a) == looks(b) && a.sprite == b.sprite && a.facing == b.facing
        };
        let decal = |a: &DrawDecal, b: &DrawDecal| {
            (a.identity, a.transform, a.tint, &a.sprite) == (b.identity, b.transform, b.tint, &b.sprite)
        };
        let DrawContents { meshes, sprites, decals, ribbons, lights } = self.list.contents();
        self.overlay.is_none()
            && other.overlay.is_none()
            && self.camera == other.camera
            && all(meshes, &other.list.meshes, mesh)
            && all(sprites, &other.list.sprites, sprite)
            && all(decals, &other.list.decals, decal)
            && all(ribbons, &other.list.ribbons, |a, b| {
                (&a.points, &a.sprite, a.blend) == (&b.points, &b.sprite, b.blend)
            })
            && (&self.list.decal_vertices, &self.list.ribbon_points)
                == (&other.list.decal_vertices, &other.list.ribbon_points)
            && lights == other.list.lights
    }
}

/// The shots of a run, to be written as a GIF, an APNG or a sprite sheet.
///
/// ```
/// use flinders::{DrawList, DrawMesh, Mesh, Transform};
/// use flinders_render::{Film, Look, Shot, Stage};
///
/// let (mesh, mut film) = (Mesh::cuboid([1.0; 3])?, Film::new(Stage::default(), Look::Smooth));
/// for step in 0..5 {
///     let mut list = DrawList::default();
///     list.meshes.push(DrawMesh::new(&mesh, Transform::at([step as f32 / 4.0, 0.0, 0.0])));
///     film.push(Shot::new(list, 40))?;
/// }
/// let mut gif = Vec::new();
/// film.write_gif(&mut gif, [160, 100], |_done, _of| {})?;
/// assert!(gif.starts_with(b"GIF89a"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Film {
    /// What surrounds every shot.
    pub stage: Stage,
    /// What never moves. It is drawn in every shot, and is not a part of the action to be framed. If
    /// the film's own camera cannot see past it, or is indoors, the roof and the near walls are left out.
    pub scenery: Vec<DrawMesh>,
    /// Finds the camera for shots that have none. It is told of each shot, and of the scenery.
    pub framing: Framing,
    renderer: Renderer,
    shots: Vec<Shot>,
    draws: usize,
}

/// How a film is drawn for one file.
#[derive(Clone)]
struct Setup<'a> {
    size: [u32; 2],
    camera: Camera,
    stage: Stage,
    scenery: &'a [DrawMesh],
    /// The scenery for `camera`, if that had to be cut open.
    cutaway: Option<Vec<DrawMesh>>,
}

impl Film {
    /// A film with no shots.
    pub fn new(stage: Stage, look: Look) -> Self {
        let framing = Framing::default().y_down(stage.y_down);
        Self { stage, scenery: Vec::new(), framing, renderer: Renderer::new(look), shots: Vec::new(), draws: 0 }
    }

    /// Adds a shot. One that looks like the last only makes that show for longer.
    pub fn push(&mut self, shot: Shot) -> Result<(), FilmError> {
        let has_room = |last: &Shot| last.milliseconds.saturating_add(shot.milliseconds) <= LONGEST_SHOT_MS;
        if let Some(last) = self.shots.last_mut().filter(|last| has_room(last) && last.looks_like(&shot)) {
            last.milliseconds += shot.milliseconds;
            return Ok(());
        }
        let DrawContents { meshes, sprites, decals, ribbons, lights } = shot.list.contents();
        self.draws += meshes.len() + sprites.len() + decals.len() + ribbons.len() + lights.len() + 1;
        // Three of these take the room of one of those.
        self.draws += (shot.list.decal_vertices.len() + shot.list.ribbon_points.len()) / 3;
        if self.draws > MOST_DRAWS {
            return Err(FilmError::TooLarge(format!(
                "a film may have {MOST_DRAWS} meshes and sprites in all its frames"
            )));
        }
        if shot.camera.is_none() {
            self.framing.follow(&shot.list);
        }
        self.shots.push(shot);
        Ok(())
    }

    /// The shots so far, to change their times or what they show.
    pub fn shots_mut(&mut self) -> &mut [Shot] {
        &mut self.shots
    }

    /// Ends the film just after the last shot in which a picture of this size shows more than the stage.
    /// A film that never does is left as it is.
    pub fn trim(&mut self, size: [u32; 2]) {
        let (setup, mut renderer) = (self.setup(size, self.stage, &self.scenery), self.renderer.clone());
        let empty = setup.draw(&mut renderer, &Shot::new(DrawList::default(), 0));
        let shows = |shot: &Shot| {
            setup.draw(&mut renderer, shot).rgba().iter().zip(empty.rgba()).any(|(a, b)| a.abs_diff(*b) > FAINT)
        };
        let Some(last) = self.shots.iter().rposition(shows) else { return };
        self.shots.truncate(last + 2);
        if let Some(shot) = self.shots.get_mut(last + 1) {
            *shot = Shot::new(DrawList::default(), EMPTY_MS);
        }
    }

    /// Writes a looping GIF, telling `progress` how many of how many frames are done.
    pub fn write_gif(
        &self,
        out: impl Write + Send,
        size: [u32; 2],
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<(), FilmError> {
        let setup = self.setup(size, self.stage, &self.scenery);
        let small = Setup { size: setup.size.map(|side| side.div_ceil(2)), ..setup.clone() };
        let last = self.shots.len().saturating_sub(1);
        let mut chosen: Vec<usize> = (0..PALETTE_SAMPLES).map(|sample| sample * last / (PALETTE_SAMPLES - 1)).collect();
        chosen.dedup();
        let shots: Vec<&Shot> = chosen.into_iter().filter_map(|index| self.shots.get(index)).collect();
        let (mut renderers, mut samples) = (self.renderers(), Vec::new());
        let keep = |_, picture| {
            samples.push(picture);
            Ok(())
        };
        small.run(&mut renderers, &shots, |_, picture| Ok(picture.clone()), keep)?;
        let encoder =
            AnimationEncoder::gif(setup.size, samples.iter().map(Picture::rgba), self.renderer.look() != Look::Psx)?;
        self.write_animation(&setup, &mut renderers, &encoder, out, progress)
    }

    /// Writes a looping APNG, telling `progress` how many of how many frames are done.
    pub fn write_apng(
        &self,
        out: impl Write + Send,
        size: [u32; 2],
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<(), FilmError> {
        let setup = self.setup(size, self.stage, &self.scenery);
        self.write_animation(&setup, &mut self.renderers(), &AnimationEncoder::apng(setup.size)?, out, progress)
    }

    /// Draws a sprite sheet, with no sky or floor. If the shots do not all fit, it takes them at even
    /// intervals and shows each for longer.
    pub fn sheet(&self, size: [u32; 2], progress: impl Fn(usize, usize) + Sync) -> Result<SheetWriter, FilmError> {
        let setup = self.setup(size, Stage { sky: None, floor: None, fog: None, ..self.stage }, &self.scenery);
        let stride = self.shots.len().div_ceil(SheetWriter::capacity(setup.size).max(1) as usize).max(1);
        let runs: Vec<&[Shot]> = self.shots.chunks(stride).collect();
        let shots: Vec<&Shot> = runs.iter().map(|run| &run[0]).collect();
        let mut sheet = SheetWriter::new(setup.size, shots.len() as u32)?;
        let place = |index: usize, picture: Picture| {
            progress(index + 1, runs.len());
            sheet.push(
                picture.rgba(),
                runs[index].iter().fold(0, |sum: u32, shot| sum.saturating_add(shot.milliseconds)),
            )
        };
        setup.run(&mut self.renderers(), &shots, |_, picture| Ok(picture.clone()), place)?;
        Ok(sheet)
    }

    fn write_animation(
        &self,
        setup: &Setup<'_>,
        renderers: &mut [Renderer],
        encoder: &AnimationEncoder,
        out: impl Write + Send,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<(), FilmError> {
        let shots: Vec<&Shot> = self.shots.iter().collect();
        let mut writer = encoder.writer(out, shots.len() as u32)?;
        let encode =
            |before: Option<&Picture>, picture: &Picture| encoder.encode(before.map(Picture::rgba), picture.rgba());
        setup.run(renderers, &shots, encode, |index, frame| {
            progress(index + 1, shots.len());
            writer.push(frame, shots[index].milliseconds)
        })?;
        writer.finish()
    }

    fn setup<'a>(&self, size: [u32; 2], stage: Stage, scenery: &'a [DrawMesh]) -> Setup<'a> {
        let size = size.map(|side| side.clamp(1, Picture::MAX_SIDE));
        // A sprite that is cut off at the edge of its frame would show the cut in the game.
        let mut framing =
            if stage.sky.is_some() { self.framing.clone() } else { self.framing.clone().without_strays() };
        scenery.iter().for_each(|draw| framing.avoid(draw));
        let (camera, cutaway) = framing.camera_or_cutaway(size);
        Setup { size, camera, stage, scenery, cutaway }
    }

    /// A renderer for each core.
    fn renderers(&self) -> Vec<Renderer> {
        vec![self.renderer.clone(); std::thread::available_parallelism().map_or(1, NonZero::get)]
    }
}

/// Results that wait for those before them.
struct Queue<T, F> {
    waiting: BTreeMap<usize, T>,
    next: usize,
    accept: F,
    outcome: Result<(), FilmError>,
}

impl Setup<'_> {
    /// Draws and encodes shots with a thread for each renderer, and has `accept` take the results in order.
    fn run<T: Send>(
        &self,
        renderers: &mut [Renderer],
        shots: &[&Shot],
        encode: impl Fn(Option<&Picture>, &Picture) -> Result<T, FilmError> + Sync,
        accept: impl FnMut(usize, T) -> Result<(), FilmError> + Send,
    ) -> Result<(), FilmError> {
        let queue = Mutex::new(Queue { waiting: BTreeMap::new(), next: 0, accept, outcome: Ok(()) });
        // Each job hands its picture on to the next, which stores only what differs from it.
        let mut link = None;
        let jobs = shots.iter().enumerate().take_while(|_| lock(&queue).outcome.is_ok()).map(|job| {
            let (sender, receiver) = mpsc::channel::<Arc<Picture>>();
            (job, link.replace(receiver), sender)
        });
        share(jobs, renderers, |((index, shot), from_last, to_next), renderer| {
            let picture = Arc::new(self.draw(renderer, shot));
            // Only the last picture, or one after a failure, has no taker.
            drop(to_next.send(picture.clone()));
            let before = from_last.and_then(|link| link.recv().ok());
            let result = encode(before.as_deref(), &picture);
            lock(&queue).add(index, result);
        });
        std::mem::replace(&mut lock(&queue).outcome, Ok(()))
    }

    fn draw(&self, renderer: &mut Renderer, shot: &Shot) -> Picture {
        let (mut list, mut picture) = (shot.list.clone(), Picture::new(self.size[0], self.size[1]));
        list.meshes
            .extend_from_slice(self.cutaway.as_deref().filter(|_| shot.camera.is_none()).unwrap_or(self.scenery));
        renderer.render(&mut list, &shot.camera.unwrap_or(self.camera), &self.stage, &mut picture);
        if let Some(overlay) = &shot.overlay {
            overlay(&mut picture);
        }
        picture
    }
}

impl<T, F: FnMut(usize, T) -> Result<(), FilmError>> Queue<T, F> {
    fn add(&mut self, index: usize, result: Result<T, FilmError>) {
        if self.outcome.is_ok() {
            self.outcome = result.and_then(|value| {
                self.waiting.insert(index, value);
                while let Some(value) = self.waiting.remove(&self.next) {
                    (self.accept)(self.next, value)?;
                    self.next += 1;
                }
                Ok(())
            });
        }
    }
}
