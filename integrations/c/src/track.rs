//! Race tracks.

use std::ffi::c_char;

use flinders::track::{Contact, Face, Link, Node, PathPoint, Pose, Track, TrackDef, Up};
use flinders_assets::TrackFile;

use crate::boundary::{Out, definition, definitions, initialise, slice, text};
use crate::handle::Handle;
use crate::status::{FLN_ERROR_INVALID, FlnStatus, Outcome, fail, guard, warned};
use crate::vector::{FlnDVec3, FlnVec3};

/// The paths, faces and starts of a race track. It never changes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnTrack {
    id: u64,
}

handle!(FlnTrack, Track, "track");

/// Cars can stand on the face.
pub const FLN_FACE_GROUND: u32 = 0x08;
/// The face stops cars.
pub const FLN_FACE_WALL: u32 = 0x20;
/// In place of a face's index: there is none.
pub const FLN_NO_FACE: u32 = 0xffff_ffff;

const _: () = assert!(FLN_FACE_GROUND == Face::GROUND && FLN_FACE_WALL == Face::WALL);

/// Where a car is and how it lies. It will never grow.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FlnPose {
    /// The point under the middle of the car, at the level of its tyres.
    position: FlnDVec3,
    /// Where its nose points; zero for along the path.
    forward: FlnVec3,
    /// Where its roof points; zero for upright.
    up: FlnVec3,
}

impl From<Pose> for FlnPose {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position.into(), forward: pose.forward.into(), up: pose.up.into() }
    }
}

impl From<&FlnPose> for Pose {
    fn from(pose: &FlnPose) -> Self {
        Self::precise(pose.position.into(), pose.forward.into(), pose.up.into())
    }
}

/// A point of a path.
#[repr(C)]
pub struct FlnPathPointDef {
    size: u32,
    /// Whether the road is missing from here to the next point, as at a jump.
    gap: bool,
    /// Whether it has a wall on each side from here to the next point.
    walls: bool,
    position: FlnDVec3,
    /// How far the road reaches to the left and to the right. Default: 0, for no road.
    widths: [f64; 2],
}

impl Default for FlnPathPointDef {
    fn default() -> Self {
        Self { size: own_size!(), gap: false, walls: false, position: FlnDVec3::default(), widths: [0.0; 2] }
    }
}

/// A one-way path from a node, through its points, to a node. A circuit is one link from node 0 to node 0.
#[repr(C)]
pub struct FlnLinkDef {
    size: u32,
    from: u32,
    to: u32,
    point_count: u32,
    points: *const FlnPathPointDef,
}

impl Default for FlnLinkDef {
    fn default() -> Self {
        Self { size: own_size!(), from: 0, to: 0, point_count: 0, points: std::ptr::null() }
    }
}

impl FlnLinkDef {
    unsafe fn resolve(&self) -> Outcome<Link> {
        let resolve = |point: FlnPathPointDef| {
            PathPoint::at(point.position).widths(point.widths).gap(point.gap).walls(point.walls)
        };
        Ok(Link::new(
            self.from,
            self.to,
            unsafe { definitions(self.points, self.point_count, "points") }?.into_iter().map(resolve),
        ))
    }
}

/// A convex polygon that cars can touch. It will never grow.
#[repr(C)]
pub struct FlnTrackFace {
    corners: *const FlnDVec3,
    /// From 3 to 64.
    corner_count: u32,
    /// `FLN_FACE_GROUND`, `FLN_FACE_WALL` and any bits of your own.
    bits: u32,
}

/// What a track is made from.
#[repr(C)]
pub struct FlnTrackDef {
    size: u32,
    /// Whether +z is height. Default: no, +y is.
    z_up: bool,
    /// The length of a metre in the track's units. Default: 1.
    metre: f64,
    /// Where links meet.
    nodes: *const FlnDVec3,
    links: *const FlnLinkDef,
    /// They keep their indices. Those built from the points' widths come after them.
    faces: *const FlnTrackFace,
    /// The grid. Cars beyond these line up behind.
    starts: *const FlnPose,
    node_count: u32,
    link_count: u32,
    face_count: u32,
    start_count: u32,
    /// The node at which laps begin and end. Default: 0.
    line: u32,
}

impl Default for FlnTrackDef {
    fn default() -> Self {
        // Every other field is a number, a flag or a pointer, and starts as zero.
        Self { size: own_size!(), metre: 1.0, ..unsafe { std::mem::zeroed() } }
    }
}

impl FlnTrackDef {
    unsafe fn resolve(&self) -> Outcome<TrackDef> {
        let mut def = TrackDef::default().up(if self.z_up { Up::Z } else { Up::Y }).metre(self.metre).line(self.line);
        unsafe {
            def.nodes.extend(
                slice(self.nodes, self.node_count as usize, "nodes")?.iter().map(|&position| Node::at(position)),
            );
            def.starts.extend(slice(self.starts, self.start_count as usize, "starts")?.iter().map(Pose::from));
            for link in definitions(self.links, self.link_count, "links")? {
                def.links.push(link.resolve()?);
            }
            for face in slice(self.faces, self.face_count as usize, "faces")? {
                let corners = slice(face.corners, face.corner_count as usize, "corners")?;
                def.faces.push(Face::new(corners.iter().map(|&corner| corner.into()), face.bits));
            }
        }
        Ok(def)
    }
}

/// What has been worked out about a track.
#[repr(C)]
pub struct FlnTrackInfo {
    /// The shortest way round from the line, or to the end if it is not a circuit.
    lap_length: f64,
    is_circuit: bool,
    z_up: bool,
}

/// A point on a face.
#[repr(C)]
pub struct FlnContact {
    position: FlnDVec3,
    normal: FlnVec3,
    /// The face's index, or `FLN_NO_FACE` if nothing was found.
    face: u32,
}

impl From<Option<Contact>> for FlnContact {
    fn from(contact: Option<Contact>) -> Self {
        let (position, normal, face) =
            contact.map_or(([0.0; 3], [0.0; 3], FLN_NO_FACE), |found| (found.position, found.normal, found.face));
        Self { position: position.into(), normal: normal.into(), face }
    }
}

/// See `fln_path_point_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_path_point_def_init(def: *mut FlnPathPointDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// See `fln_link_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_link_def_init(def: *mut FlnLinkDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// See `fln_track_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_track_def_init(def: *mut FlnTrackDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Makes a track from arrays, which are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_track_create(def: *const FlnTrackDef, track: *mut FlnTrack) -> FlnStatus {
    unsafe { FlnTrack::create(track, || Ok(Track::new(&definition(def, "def")?.resolve()?)?)) }
}

/// Reads a track from a CSV, TOML, model or POD circuit file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_track_load(path: *const c_char, track: *mut FlnTrack) -> FlnStatus {
    unsafe {
        FlnTrack::create(track, || {
            Ok(TrackFile::load(text(path, "path")?).map(|file| warned(file.track, &file.warnings))?)
        })
    }
}

/// Lets go of a track.
#[unsafe(no_mangle)]
pub extern "C" fn fln_track_destroy(track: FlnTrack) -> FlnStatus {
    track.destroy()
}

/// Describes a track. `size` is `sizeof *info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_track_info(track: FlnTrack, info: *mut FlnTrackInfo, size: usize) -> FlnStatus {
    guard(|| {
        let track = track.get()?;
        let found =
            FlnTrackInfo { lap_length: track.lap_length(), is_circuit: track.is_circuit(), z_up: track.up() == Up::Z };
        unsafe { Out::sized(info, size, "info") }?.put(found)
    })
}

/// The ground nearest in height to a point, no more than `above` over it or `below` under it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_track_ground(
    track: FlnTrack,
    point: FlnDVec3,
    above: f64,
    below: f64,
    contact: *mut FlnContact,
    size: usize,
) -> FlnStatus {
    guard(|| {
        unsafe { Out::sized(contact, size, "contact") }?.put(track.get()?.ground(point.into(), above, below).into())
    })
}

/// The first wall on the straight line between two points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_track_wall(
    track: FlnTrack,
    from: FlnDVec3,
    to: FlnDVec3,
    contact: *mut FlnContact,
    size: usize,
) -> FlnStatus {
    guard(|| unsafe { Out::sized(contact, size, "contact") }?.put(track.get()?.wall(from.into(), to.into()).into()))
}

/// A level pose on a link, heading along it, at a distance from its first node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_track_pose_along(
    track: FlnTrack,
    link: u32,
    distance: f64,
    pose: *mut FlnPose,
) -> FlnStatus {
    guard(|| {
        let missing = || fail(FLN_ERROR_INVALID, format_args!("there is no place {distance} along link {link}"));
        unsafe { Out::new(pose, "pose") }?.put(track.get()?.pose_along(link, distance).ok_or_else(missing)?.into())
    })
}
