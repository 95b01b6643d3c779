// Flinders: a deterministic effects runtime. MIT OR Apache-2.0.
// Generated from src/ by `./check --write-header`.
//
// - A function that can fail returns an FlnStatus, and fln_error_message says why. A call that fails changes nothing.
// - A null pointer is an error unless its comment allows it or it stands for 0 items. Any other pointer must
//   reach as much as the call is told. Nothing that is passed in is kept. Strings are UTF-8.
// - Handles and ids are never used twice, so a stale one is an error. Whatever needs a mesh, a fracture, an effect
//   or a track keeps it alive, so handles can be destroyed in any order. Any thread may make any call.
// - Get each definition from its function, such as fln_world_def(), and then set what differs. Results are written
//   up to the `size` that you pass. So structures can gain fields without breaking programs built before.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Endless flat ground through the position.
#define FLN_SHAPE_FLOOR 0

// A ball of `radius`.
#define FLN_SHAPE_SPHERE 1

// A box with these `edges`.
#define FLN_SHAPE_BOX 2

// The triangles of `mesh`, solid from both sides.
#define FLN_SHAPE_MESH 3

// An upright capsule of `radius`, and of `height` in all. Moved each step, it kicks debris aside.
#define FLN_SHAPE_CAPSULE 4

// The result was too small, and is zero.
#define FLN_EE_UNDERFLOW 1

// The result was too large, and is the greatest value of its sign.
#define FLN_EE_OVERFLOW 2

// Something other than zero was divided by zero.
#define FLN_EE_DIVIDE_BY_ZERO 4

// Zero was divided by zero, or a root was taken of an operand with its sign set.
#define FLN_EE_INVALID 8

// The product inside a multiply-add underflowed.
#define FLN_EE_PRODUCT_UNDERFLOW 16

// The `rand` of the PlayStation's BIOS and library.
#define FLN_RAND_PLAYSTATION 0

// That of early BSD and early newlib, as in many PS2 games.
#define FLN_RAND_BSD 1

// That of later newlib.
#define FLN_RAND_NEWLIB 2

// Microsoft's.
#define FLN_RAND_MICROSOFT 3

// Borland's.
#define FLN_RAND_BORLAND 4

// A kind of event that this header does not describe. Pass over it, and over any kind that you do not know.
#define FLN_EVENT_OTHER 0

// A flight hit a collider.
#define FLN_EVENT_HIT 1

// A named cue is to be played.
#define FLN_EVENT_SOUND 2

// A flight of a launch with `reports_ends` has ended.
#define FLN_EVENT_ENDED 3

// A launch found the pool full.
#define FLN_EVENT_POOL_FULL 4

// A flight did not start an effect, because of the world's limits on chains.
#define FLN_EVENT_CHAIN_LIMIT 5

// A fragment was picked up.
#define FLN_EVENT_COLLECTED 6

// An object has gone, and `launch` is its break.
#define FLN_EVENT_EXPLODED 7

// A structure has lost pieces, so its shape has changed.
#define FLN_EVENT_LOOSENED 8

// What is in front (F) replaces what is behind (B).
#define FLN_BLEND_OPAQUE 0

// F where its alpha reaches the cutoff, else B.
#define FLN_BLEND_MASK 1

// F weighed against B by its alpha.
#define FLN_BLEND_ALPHA 2

// B/2 + F/2. In this and the rest, F's alpha weighs the result against B.
#define FLN_BLEND_AVERAGE 3

// B + F.
#define FLN_BLEND_ADD 4

// B - F.
#define FLN_BLEND_SUBTRACT 5

// B + F/4.
#define FLN_BLEND_ADD_QUARTER 6

// A texture tiles.
#define FLN_WRAP_REPEAT 0

// Its edge goes on.
#define FLN_WRAP_CLAMP 1

// Every other tile is mirrored.
#define FLN_WRAP_MIRROR 2

// A car completed a lap. Pass over any kind of race event that you do not know.
#define FLN_RACE_LAP 1

// A car completed its last lap.
#define FLN_RACE_FINISHED 2

// You must move a car to the event's pose, and stop it, before you report on it again.
#define FLN_RACE_PUT_BACK 3

// The car fell off the track.
#define FLN_PUT_BACK_FELL 1

// It lay upside down for too long.
#define FLN_PUT_BACK_UPSIDE_DOWN 2

// You asked.
#define FLN_PUT_BACK_ASKED 3

// Solid pieces, or with no thickness whichever surface cut looks best.
#define FLN_CUT_AUTO 0

// Each face in four, until the parts are small enough.
#define FLN_CUT_QUARTER 1

// A triangle from each edge of a face to its centre.
#define FLN_CUT_FAN 2

// Irregular patches, smaller near the point struck.
#define FLN_CUT_CHUNKS 3

// Closed pieces that fill whatever encloses a volume, and chunks of any sheets.
#define FLN_CUT_SOLID 4

// Pieces bounce off every collider.
#define FLN_MEETS_EVERYTHING 0

// They pass through all.
#define FLN_MEETS_NOTHING 1

// They meet those that are not objects.
#define FLN_MEETS_LEVEL 2

// They meet objects.
#define FLN_MEETS_OBJECTS 3

// They meet those that are damageable.
#define FLN_MEETS_DAMAGEABLE 4

// Cars can stand on the face.
#define FLN_FACE_GROUND 8

// The face stops cars.
#define FLN_FACE_WALL 32

// In place of a face's index: there is none.
#define FLN_NO_FACE 4294967295

// `FLN_OK`, or one of the `FLN_ERROR_` codes. Later versions may add codes.
typedef int32_t FlnStatus;

// An effect, ready to fire in any world.
typedef struct FlnEffect {
  uint64_t id;
} FlnEffect;

// A launch under classic rules, in the game's own numbers. docs/reference/classic.md describes them.
typedef struct FlnClassicLaunchDef {
  uint32_t size;
  uint32_t flags;
  int32_t position[3];
  // In 4096ths. Default: up.
  int32_t direction[3];
  int32_t speed;
  int32_t half_size[2];
  int32_t radius;
  int32_t growth;
  int32_t delay_ms;
  int32_t life_ms;
  int32_t bounce;
  int32_t spin;
  int32_t spin_axis[3];
  // Default: 0xc0800000.
  uint32_t face_word;
  uint32_t damage;
  // Default: 255.
  uint8_t colour[3];
  // An effect whose first classic layer has the sprite, the sequence or the model that the flags' kind needs.
  struct FlnEffect art;
  // Default: none.
  struct FlnEffect on_hit;
  // Default: none.
  struct FlnEffect on_end;
  uint64_t tag;
} FlnClassicLaunchDef;

// Everything that flies, and all that it meets.
typedef struct FlnWorld {
  uint64_t id;
} FlnWorld;

// One shard, sprite or small model of a world. Never 0.
typedef uint64_t FlnFlightId;

// A point, a direction or a size.
typedef struct FlnVec3 {
  float x;
  float y;
  float z;
} FlnVec3;

// A model of polygon faces. It may be open, non-manifold or in many parts.
typedef struct FlnMesh {
  uint64_t id;
} FlnMesh;

// A unit quaternion. No rotation is {0, 0, 0, 1}.
typedef struct FlnQuat {
  float x;
  float y;
  float z;
  float w;
} FlnQuat;

// Something for flights to bounce off.
typedef struct FlnColliderDef {
  uint32_t size;
  // One of `FLN_SHAPE_`. Default: a floor.
  uint32_t shape;
  // Default: 0.5.
  float radius;
  // A box's width, height and depth. Default: 1.
  struct FlnVec3 edges;
  struct FlnMesh mesh;
  struct FlnVec3 position;
  struct FlnQuat rotation;
  // Applied before the rotation. Default: 1.
  struct FlnVec3 scale;
  // Multiplies the bounce of what hits it, from 0 to 16. Default: 1.
  float bounce;
  // Multiplies the friction of what hits it, from 0 to 16. Default: 1.
  float friction;
  // Whether it is an object, and not part of the level. Default: no.
  bool object;
  // Whether hits on it carry their flight's damage. Default: no.
  bool damageable;
  // Comes back in hits.
  uint64_t tag;
  // Default: 2.
  float height;
  // A bit for each of 32 layers that it is on. Default: 1.
  uint32_t collision_layers;
} FlnColliderDef;

// A collider of a world. Never 0.
typedef uint64_t FlnColliderId;

// A PlayStation 2 float, and what the operation raised. Floats pass as their bits, since a host may change those
// that look like NaNs. It will never grow.
typedef struct FlnEeResult {
  uint32_t bits;
  // Any of `FLN_EE_`.
  uint32_t flags;
} FlnEeResult;

// The PlayStation's geometry coprocessor, in your own memory. Start with `fln_gte_reset`; copy it to save it.
typedef struct FlnGte {
  uint64_t opaque[48];
} FlnGte;

// A range from which each piece picks its own number.
typedef struct FlnSpan {
  float least;
  float greatest;
} FlnSpan;

// What throws and spins the debris near a point, asleep or not, and hits structures. Lengths are in metres.
typedef struct FlnBlastDef {
  uint32_t size;
  // Default: 4.
  struct FlnSpan radius;
  // What it gives to something light at its centre. Below 0 it pulls. Default: 7 to 10.
  struct FlnSpan speed;
  // The share of the radius that is left is raised to this power. Default: 1.
  struct FlnSpan falloff;
  // How far each throw is turned upwards; 1 is by 45 degrees. Default: 0.6.
  struct FlnSpan lift;
  // Degrees a second. Default: 300 to 900.
  struct FlnSpan spin;
  // A piece of eight times these kilograms is thrown half as fast. Default: 10.
  struct FlnSpan light_mass;
  // What it does to a structure at its centre, in kPa. Default: 3,000.
  struct FlnSpan strength;
  // The layers whose pieces it throws, and whose colliders give shelter. Default: all.
  uint32_t collision_mask;
  // Whether colliders shelter what is behind them. Default: yes.
  bool sheltered;
} FlnBlastDef;

// One break or one firing of an effect, with all the flights that it throws. Never 0.
typedef uint64_t FlnLaunchId;

// Factors, from 0 to 1000, by which a game changes an effect while it runs. It never grows.
typedef struct FlnTuning {
  // Multiplies how many flights are thrown from now on.
  float rate;
  // Multiplies the speed of those thrown from now on, and all that the effect's own forces do.
  float speed;
  // Multiplies the size of all its flights, ribbons and lights, and that of new decals.
  float size;
  // Multiplies their sRGB colour and alpha.
  float colour[4];
} FlnTuning;

// Any affine map, as the columns of its matrix. It may scale unevenly, and mirror.
typedef struct FlnTransform {
  struct FlnVec3 x_axis;
  struct FlnVec3 y_axis;
  struct FlnVec3 z_axis;
  struct FlnVec3 translation;
} FlnTransform;

// Where and how to fire an effect.
typedef struct FlnEmitDef {
  uint32_t size;
  // The emitter's frame, such as a bone's. Its scale is ignored. Default: at zero, unturned.
  struct FlnTransform transform;
  // Where in that frame the effect comes from.
  struct FlnVec3 offset;
  // The direction in that frame to throw in. Default: zero, for up.
  struct FlnVec3 toward;
  // The velocity that flights may inherit, until the emitter is moved.
  struct FlnVec3 velocity;
  // Makes the whole effect larger or smaller. Default: 1.
  float scale;
  // Whether its bursts fire in every step until it is stopped.
  bool each_step;
  // Whether each flight's end is an event.
  bool reports_ends;
  bool has_key;
  // If `has_key`, firings of one effect with the same key fly alike.
  uint64_t key;
  // Comes back in events.
  uint64_t tag;
  // A flight or a piece that it rides on until that ends, in place of the transform. Default: 0, for none.
  FlnFlightId rides;
  // Default: `fln_tuning()`.
  struct FlnTuning tuning;
  // If `has_target`, the point at which its beams end.
  struct FlnVec3 target;
  bool has_target;
} FlnEmitDef;

// An object of a world. Never 0.
typedef uint64_t FlnObjectId;

// A robot of a world. Never 0.
typedef uint64_t FlnRobotId;

// Something that happened. Fields that its kind does not use are 0.
typedef struct FlnEvent {
  // One of `FLN_EVENT_`.
  uint32_t kind;
  // Whether it was reported before a restore, so that its sound has been played already.
  bool is_repeat;
  // The same each time that it is simulated again.
  uint64_t identity;
  FlnLaunchId launch;
  // The tag of that launch.
  uint64_t tag;
  // What hit, ended or was collected.
  FlnFlightId flight;
  // What was hit.
  FlnColliderId collider;
  uint64_t collider_tag;
  // A sound's name, or "". It lasts as long as the world.
  const char *sound;
  struct FlnVec3 position;
  // The surface's unit normal, on the flight's side.
  struct FlnVec3 normal;
  // The speed into the surface.
  float speed;
  // The face of the collider's mesh; of a box, 0 to 5 for -x, +x, -y, +y, -z and +z.
  uint32_t face;
  // The index of that face's material.
  uint32_t surface;
  // The flight's damage, if the collider is damageable.
  uint32_t damage;
  // How many flights a full pool did not make.
  uint32_t refused;
  // How many it ended to make room.
  uint32_t retired;
  // What exploded, or lost pieces.
  FlnObjectId object;
  // What collected the fragment.
  FlnRobotId robot;
  // How many pieces came loose.
  uint32_t loosened;
  // The share of the structure that still stands.
  float standing;
} FlnEvent;

// What sprites face and are sorted for. The axes are right-handed.
typedef struct FlnCameraDef {
  uint32_t size;
  // Default: zero.
  struct FlnVec3 eye;
  // A point in the middle of the screen. Default: along -z.
  struct FlnVec3 target;
  // Default: +y.
  struct FlnVec3 up;
  // Whether the axes are left-handed instead.
  bool left_handed;
  // Whether all sprites run from far to near, which may take a batch each. Default: no, one batch for each
  // sheet and blend.
  bool interleaved;
} FlnCameraDef;

// What to draw, and the buffers for it. Keep one and refill it.
typedef struct FlnFrame {
  uint64_t id;
} FlnFrame;

// A vertex in your coordinates. It will always be these 12 floats.
typedef struct FlnVertex {
  struct FlnVec3 position;
  struct FlnVec3 normal;
  // (0, 0) is the texture's top left.
  float uv[2];
  // sRGB and straight alpha, to multiply by the batch's colour and texture. It may be above 1.
  float colour[4];
} FlnVertex;

// A frame's buffers. They last until it is next built, or destroyed.
typedef struct FlnBuffers {
  const struct FlnVertex *vertices;
  // Three for each triangle, anticlockwise from the front, counted from the first of all the vertices.
  const uint32_t *indices;
  uint32_t vertex_count;
  uint32_t index_count;
  uint32_t batch_count;
} FlnBuffers;

// One draw call.
typedef struct FlnBatch {
  uint32_t first_index;
  uint32_t index_count;
  // The vertices that those indices point into.
  uint32_t first_vertex;
  uint32_t vertex_count;
  // The tag of your material. It is 0 for effects, for the insides of pieces and for models from files.
  uint64_t tag;
  // A hash of the texture, under which to keep your copy of it, or 0 if there is none.
  uint64_t texture_key;
  // Its pixels, in rows from the top, or null. They last as long as the buffers.
  const uint8_t *rgba;
  uint32_t width;
  uint32_t height;
  // sRGB and straight alpha.
  uint8_t colour[4];
  // One of `FLN_BLEND_`.
  uint32_t blend;
  // One of `FLN_WRAP_` for u, and one for v.
  uint32_t wrap[2];
  // The least alpha that a mask draws.
  uint8_t cutoff;
  // Whether to draw back faces too.
  bool double_sided;
  bool unlit;
  bool pixelated;
  // As `texture_key`, `rgba`, `width` and `height`, for a picture that multiplies `glow`.
  uint64_t glow_key;
  const uint8_t *glow_rgba;
  uint32_t glow_width;
  uint32_t glow_height;
  // sRGB light that a model from a file gives off, to add after lighting. The last byte is 0.
  uint8_t glow[4];
  // Whether it is of decals, which should cast no shadow. They need no depth bias.
  bool is_decals;
} FlnBatch;

// A point light that an effect gives, to add to your own.
typedef struct FlnLight {
  FlnFlightId flight;
  // The tag of its launch.
  uint64_t tag;
  struct FlnVec3 position;
  // sRGB, which may be above 1.
  float colour[3];
  // At 1, what faces it from nearby is about as bright as in sunlight.
  float intensity;
  // The distance at which it has died away.
  float range;
} FlnLight;

// A mesh cut ahead of time, so that breaking it is a copy.
typedef struct FlnFracture {
  uint64_t id;
} FlnFracture;

// A triangle of a mesh, anticlockwise from its front.
typedef struct FlnTriangle {
  struct FlnVec3 positions[3];
  // Zero where it is shaded flat.
  struct FlnVec3 normals[3];
  float uvs[3][2];
  // sRGB and alpha.
  uint8_t colours[3][4];
  // An index among the mesh's materials. A fracture has its source's, and then those of the inside.
  uint32_t material;
  // That material's tag.
  uint64_t tag;
} FlnTriangle;

// Follows a world's pieces and objects, for a renderer that keeps geometry on the GPU. Keep one and update it each frame.
typedef struct FlnInstancer {
  uint64_t id;
} FlnInstancer;

// What an update changed. Deal with the lists in this order. They last until the next update.
typedef struct FlnChanges {
  // The ids of the instances that have gone.
  const uint32_t *removed;
  // The keys of geometry that you can free.
  const uint64_t *unused_geometry;
  // The ids of the instances that are new, or in which something moved.
  const uint32_t *changed;
  uint32_t removed_count;
  uint32_t unused_geometry_count;
  uint32_t changed_count;
} FlnChanges;

// One break, object or robot: a skinned mesh in which each vertex follows one joint. Its arrays last until the next update.
typedef struct FlnInstance {
  // The same for the same vertices, joints, indices and batches, which never change. Keep your copy under it.
  uint64_t geometry_key;
  // Each is measured from its piece's centre, or from an object's origin.
  const struct FlnVertex *vertices;
  // For each vertex, which transform places it.
  const uint32_t *joints;
  const uint32_t *indices;
  // One for each piece. None mirrors or scales unevenly. The axes are zero for a piece that is not there.
  const struct FlnTransform *transforms;
  // Which of them the last update changed.
  const uint32_t *moved;
  // The tag of its break, object or robot.
  uint64_t tag;
  // The break that its pieces were first of, or 0.
  FlnLaunchId launch;
  // The object that it is, or the structure that its pieces came loose from, or 0.
  FlnObjectId object;
  // The least and greatest corners of a box around it.
  struct FlnVec3 bounds[2];
  uint32_t vertex_count;
  uint32_t index_count;
  uint32_t batch_count;
  uint32_t transform_count;
  uint32_t moved_count;
  // Whether the last update made it.
  bool is_new;
} FlnInstance;

// How some faces look. A tag is enough if you have materials of your own: the colour and the pixels then only
// colour the insides of pieces.
typedef struct FlnMaterialDef {
  uint32_t size;
  // sRGB and straight alpha. Default: white.
  uint8_t colour[4];
  // Comes back in batches, so it must be the same on every machine that compares hashes. Default: 0.
  uint64_t tag;
  // Four bytes for each pixel, in rows from the top. Default: null, for no texture.
  const uint8_t *rgba;
  uint32_t width;
  uint32_t height;
  // One of `FLN_BLEND_`. Default: opaque.
  uint32_t blend;
  // One of `FLN_WRAP_` for u, and one for v. Default: repeat.
  uint32_t wrap[2];
  // The least alpha that a mask draws. Default: 128.
  uint8_t cutoff;
  bool double_sided;
  bool unlit;
  bool pixelated;
  // What its faces are made of, such as "glass" or "hollow wood". Default: null, for what the cut says.
  const char *made_of;
} FlnMaterialDef;

// A mesh as plain arrays, which may be interleaved. Faces are anticlockwise from the front.
typedef struct FlnMeshDef {
  uint32_t size;
  uint32_t vertex_count;
  // Three floats for each vertex.
  const float *positions;
  // Three floats for each vertex, or null for flat shading.
  const float *normals;
  // Two floats for each vertex, from the texture's top left, or null.
  const float *uvs;
  // Four bytes for each vertex, sRGB and alpha, or null for white.
  const uint8_t *colours;
  // The bytes from one vertex's position to the next one's. Default: 0, for packed. So are the other three.
  uint32_t position_stride;
  uint32_t normal_stride;
  uint32_t uv_stride;
  uint32_t colour_stride;
  // The corners of face after face. With neither this nor `short_indices`, the vertices are taken in order.
  const uint32_t *indices;
  const uint16_t *short_indices;
  uint32_t index_count;
  // How many entries `face_sizes` has.
  uint32_t face_count;
  // How many corners each face has, or null if all are triangles. Faces may be concave.
  const uint32_t *face_sizes;
  // An index into `materials` for each face, or null for the first.
  const uint32_t *face_materials;
  // With none, there is one plain white material.
  const struct FlnMaterialDef *materials;
  uint32_t material_count;
} FlnMeshDef;

// A mesh's size.
typedef struct FlnMeshInfo {
  uint32_t vertex_count;
  uint32_t triangle_count;
  // The corners of the box around it.
  struct FlnVec3 least;
  struct FlnVec3 greatest;
} FlnMeshInfo;

// Another shape of a mesh, as displacements of a run of its vertices.
typedef struct FlnMorphTargetDef {
  uint32_t size;
  uint32_t first_vertex;
  uint32_t vertex_count;
  // What is added to each position at weight 1, as three packed floats.
  const float *positions;
  // The same for each normal, or null.
  const float *normals;
} FlnMorphTargetDef;

// A mesh with its morph targets.
typedef struct FlnMorpher {
  uint64_t id;
} FlnMorpher;

// How much a morpher holds.
typedef struct FlnMorpherInfo {
  uint32_t vertex_count;
  uint32_t target_count;
  uint32_t animation_count;
} FlnMorpherInfo;

// One target of `fln_blend_classic`. It will never grow.
typedef struct FlnClassicTarget {
  // Three for each vertex: whole positions, not displacements.
  const int16_t *positions;
  // The scale of the target's model.
  float scale;
  float weight;
} FlnClassicTarget;

// How a break throws its pieces. Points and velocities are in your units; spans in metres, seconds and degrees.
typedef struct FlnShatterDef {
  uint32_t size;
  // Where the model is. Default: as it was made.
  struct FlnTransform transform;
  // The object's own velocity, which every piece takes on.
  struct FlnVec3 velocity;
  // The point that pieces fly away from, if `has_struck`. Default: the middle of the model.
  struct FlnVec3 struck;
  // Their speed away from it. Default: 1 to 2.6.
  struct FlnSpan speed;
  // Added upwards. Default: 1.5 to 3.6.
  struct FlnSpan lift;
  // Added along each axis. Default: -0.4 to 0.4.
  struct FlnSpan scatter;
  // Degrees a second. Default: 120 to 620.
  struct FlnSpan spin;
  // Multiplies the world's. Default: 1.
  struct FlnSpan gravity;
  // The speed falls by a factor of e this many times a second. Default: 0.
  struct FlnSpan drag;
  // Default: 0.3, which stands for a substance's own.
  struct FlnSpan bounce;
  // Default: 0.6, which does too.
  struct FlnSpan friction;
  // Seconds until a piece has shrunk away. Default: 0, for never.
  struct FlnSpan life;
  // One of `FLN_MEETS_`. Default: everything.
  uint32_t meets;
  // The speed under classic rules, which use none of the spans. Default: 100.
  int32_t classic_speed;
  bool has_struck;
  bool has_key;
  // Whether the pieces are fragments to be collected.
  bool collectable;
  // Whether each piece's end is an event.
  bool reports_ends;
  // If `has_key`, breaks of one model with the same key fly alike.
  uint64_t key;
  // Comes back in events.
  uint64_t tag;
  // The direction of the blow. Default: zero, for through a flat model from the side struck, and else none.
  struct FlnVec3 toward;
  // A bit for each of 32 layers that the pieces are on. Default: 1.
  uint32_t collision_layers;
  // The layers whose colliders and pieces they meet. Default: all.
  uint32_t collision_mask;
  // A piece that hits a collider this fast breaks again. Default: -1, for never.
  float rebreak_speed;
  // A piece that is less than this across is never broken again. Default: 0.2.
  float least_size;
  // A slower hit does not fire `on_hit`. Default: 2.
  float on_hit_speed;
  // Fired where a piece hits a collider. Default: none.
  struct FlnEffect on_hit;
  // Whether the pieces fly as points, which is far cheaper but makes no heaps.
  bool grit;
} FlnShatterDef;

// What holds a structure up.
typedef struct FlnStructureDef {
  uint32_t size;
  // Multiplies the strength of its substances. Default: 1.
  float sturdiness;
  // The layers that what stands is on. Default: 1.
  uint32_t collision_layers;
  uint32_t anchor_count;
  // Two corners for each anchor: a box in the model's coordinates, which holds the pieces that reach into it.
  const struct FlnVec3 *anchors;
  // Whether the pieces that touch the level, or lie on another object, are anchored. Default: yes.
  bool grounded;
  // Whether the pieces at the very point of a hit break into smaller ones. Default: yes.
  bool chips;
} FlnStructureDef;

// A model that stands in the world, is drawn with it, and may break.
typedef struct FlnObjectDef {
  uint32_t size;
  struct FlnTransform transform;
  // Seconds until it explodes by itself. Default: -1, for never.
  float fuse;
  // Its pieces, if it can break.
  struct FlnFracture fracture;
  // Its model, if it has no fracture.
  struct FlnMesh mesh;
  // How its pieces fly, but for the transform and the tag. Default: null, for the defaults.
  const struct FlnShatterDef *shatter;
  // Has it lose only what is hit, and gives it a collider. Default: null, so it breaks all at once.
  const struct FlnStructureDef *structure;
  // Fired from its middle when it explodes. Default: none.
  struct FlnEffect effect;
  // Removed when the object goes. Default: 0, for none.
  FlnColliderId collider;
  // Comes back in events.
  uint64_t tag;
} FlnObjectDef;

// An object as it is now.
typedef struct FlnObject {
  FlnObjectId id;
  // The one that goes with it, or 0.
  FlnColliderId collider;
  uint64_t tag;
  struct FlnTransform transform;
  // Seconds until it explodes by itself, or -1.
  float fuse;
} FlnObject;

// A piece of a fracture, in its mesh's units and axes.
typedef struct FlnPiece {
  double volume;
  // In kilograms.
  double mass;
  // The tensor about its centre, row after row.
  double inertia[9];
  // Its centre of mass.
  struct FlnVec3 centre;
  // Whether it is closed round part of the model's volume, and not part of its surface.
  bool is_solid;
  // Its own, among those of `fln_mesh_create_pieces`.
  uint32_t first_triangle;
  uint32_t triangle_count;
} FlnPiece;

// A piece that another touches.
typedef struct FlnNeighbour {
  // The area that they share.
  double area;
  uint32_t piece;
} FlnNeighbour;

// What a query looks for.
typedef struct FlnQueryDef {
  uint32_t size;
  // Which colliders: one of `FLN_MEETS_`. Default: all.
  uint32_t colliders;
  // The layers whose colliders and pieces it finds. Default: all.
  uint32_t collision_mask;
  // Whether it finds pieces too. Default: yes.
  bool pieces;
} FlnQueryDef;

// A collider or a piece. The other is 0.
typedef struct FlnFound {
  FlnColliderId collider;
  FlnFlightId piece;
} FlnFound;

// Where a ray first meets something. If it meets nothing, all is 0.
typedef struct FlnRayHit {
  struct FlnFound found;
  // The tag of the collider or the break.
  uint64_t tag;
  struct FlnVec3 position;
  // Of unit length, on the ray's side.
  struct FlnVec3 normal;
  float distance;
  // As in an event; for a piece, a face of its fracture's mesh.
  uint32_t face;
  // The index of that face's material.
  uint32_t surface;
} FlnRayHit;

// Who races, and by what rules. Cars are numbered from 0. Lengths are in metres.
typedef struct FlnRaceDef {
  uint32_t size;
  // From 1 to 256. Default: 8.
  uint32_t cars;
  // Default: 3.
  uint32_t laps;
  uint32_t player_count;
  // The cars that people drive, which the others catch up with. Default: car 0.
  const uint32_t *players;
  uint64_t seed;
  // Whether a car goes back to the face that it last touched, as in POD. Default: no, to a clear spot.
  bool classic;
  // Length, width and height. Default: 4.4, 1.9 and 1.3.
  float car_size[3];
  // How much clear ground a put-back wants in front of a car. Default: 12.
  float room_ahead;
  // How far below the path a car has fallen. Default: 4.
  float fall_depth;
  // Default: 2.5.
  float upside_down_seconds;
  // Default: 1.
  float wrong_way_seconds;
  // The time scale of a computer car that is far ahead. Default: 0.9.
  float catch_up_slowest;
  // And of one that is far behind. Default: 1.15.
  float catch_up_fastest;
  // The gap that is left alone. Default: 20.
  float catch_up_slack;
  // The gap at which the bound is reached. Default: 200.
  float catch_up_range;
  // The greatest speed of impact that does no harm. Default: 3.
  float harmless_speed;
  // The speed that wrecks a zone at one blow. Default: 60.
  float wrecking_speed;
} FlnRaceDef;

// The paths, faces and starts of a race track. It never changes.
typedef struct FlnTrack {
  uint64_t id;
} FlnTrack;

// All that changes in a race. The car physics is yours.
typedef struct FlnRace {
  uint64_t id;
} FlnRace;

// A point on a track.
typedef struct FlnDVec3 {
  double x;
  double y;
  double z;
} FlnDVec3;

// Where a car is and how it lies. It will never grow.
typedef struct FlnPose {
  // The point under the middle of the car, at the level of its tyres.
  struct FlnDVec3 position;
  // Where its nose points; zero for along the path.
  struct FlnVec3 forward;
  // Where its roof points; zero for upright.
  struct FlnVec3 up;
} FlnPose;

// Something that happened in a race's last step. Fields that its kind does not use are 0.
typedef struct FlnRaceEvent {
  // One of `FLN_RACE_`.
  uint32_t kind;
  uint32_t car;
  // How many laps it has now completed.
  uint32_t laps;
  // The place that it finished in.
  uint32_t position;
  // One of `FLN_PUT_BACK_`.
  uint32_t cause;
  struct FlnPose pose;
} FlnRaceEvent;

// How a car's race is going, in the track's units and in seconds.
typedef struct FlnCarStatus {
  // Its start, or its last reported pose, or where it has just been put back.
  struct FlnPose pose;
  // How far it has got from the line, whole laps included.
  double progress;
  // How far along `link` it is.
  double along;
  // How far it is from the path.
  double off_path;
  // Multiply the next step's time by this for the car's physics.
  double time_scale;
  // The clock for its controller, which runs at the time scale.
  double clock;
  // The race's time when it finished, or -1.
  double finished;
  // Its quickest lap, or -1.
  double best_lap;
  // The link that it is beside.
  uint32_t link;
  uint32_t laps;
  // Its place, from 1.
  uint32_t position;
  uint32_t put_backs;
  // From 0 to 1, for its front, back, left, right, roof and underside.
  float damage[6];
  bool wrong_way;
} FlnCarStatus;

// A recorded run.
typedef struct FlnReplay {
  uint64_t id;
} FlnReplay;

// What a replay holds.
typedef struct FlnReplayInfo {
  uint64_t first_step;
  uint64_t last_step;
  // If `has_mismatch`, the earliest step played so far at which the world was not as it was recorded.
  uint64_t first_mismatch;
  bool has_mismatch;
} FlnReplayInfo;

// A robot that goes for the nearest fragment at rest. But for its position and mesh, it is in metres, seconds and degrees.
typedef struct FlnRobotDef {
  uint32_t size;
  // It drops from here to the ground.
  struct FlnVec3 position;
  // Default: 2.
  float speed;
  // Default: 360.
  float turn_rate;
  // How far it stays from walls. Default: 0.25.
  float radius;
  // How near it must be to pick a fragment up. Default: 0.45.
  float reach;
  // The highest step that it takes. Default: 0.15.
  float climb;
  // How far away it notices fragments. Default: 100.
  float range;
  // It gives up on a fragment after getting no nearer for this long. Default: 3.
  float patience;
  // What it looks like, standing on y = 0 and facing +z. Default: none, so you draw it.
  struct FlnMesh mesh;
  uint64_t tag;
} FlnRobotDef;

// A robot as it is now.
typedef struct FlnRobot {
  FlnRobotId id;
  // The fragment that it is going for, or 0.
  FlnFlightId target;
  uint64_t tag;
  // It faces its +z.
  struct FlnTransform transform;
  uint32_t collected;
  // How many of the fragments that are still there it has given up on.
  uint32_t given_up;
} FlnRobot;

// How to cut a mesh, in its own coordinates.
typedef struct FlnCutDef {
  uint32_t size;
  // One of `FLN_CUT_`. Default: auto.
  uint32_t cut;
  // The most pieces, up to 100,000. Default: 0, to suit the model.
  uint32_t pieces;
  // The longest edge that quartering leaves. Default: 0, to suit the model.
  float edge;
  // The wall of a solid, which it makes hollow, and the depth of a sheet; 0 cuts only the surface. Default: -1, to suit the model.
  float thickness;
  // Whether the inside is of the sRGB colour `inside`. Default: no, it takes after the surface.
  bool has_inside;
  uint8_t inside[3];
  // Whether pieces are smaller near `struck`. Default: no.
  bool has_struck;
  struct FlnVec3 struck;
  uint64_t seed;
  // A substance, such as "stone" or "hollow wood", or the path of a substance file. Default: null, for what the materials say.
  const char *made_of;
  // If it is not 0, the inside is a plain white material with this tag, for one of your own.
  uint64_t inside_tag;
  // The most triangles. Default: 0, for no limit.
  uint32_t triangles;
  // For masses and a substance's lengths. Default: 1.
  float units_per_metre;
  // If the normal is not zero, the one crack is the plane through this point.
  struct FlnVec3 slice_point;
  struct FlnVec3 slice_normal;
} FlnCutDef;

// A world's state at one moment.
typedef struct FlnSnapshot {
  uint64_t id;
} FlnSnapshot;

// How hard a hit is.
typedef struct FlnBlowDef {
  uint32_t size;
  // The radius of the hole that it can make, in metres. Default: 0.4.
  struct FlnSpan reach;
  // In kPa. It frees a piece whose substance is no stronger, and weaker ones add up. Default: 12,000.
  struct FlnSpan strength;
  // How fast it throws what it frees, in metres a second. Default: 2.5 to 5.
  struct FlnSpan speed;
} FlnBlowDef;

// What stands of a structure.
typedef struct FlnRemains {
  // Changes when its shape does. Compare it after a restore.
  uint64_t key;
  // How many pieces stand.
  uint32_t count;
  // Their share of its volume, from 0 to 1.
  float share;
} FlnRemains;

// A point of a path.
typedef struct FlnPathPointDef {
  uint32_t size;
  // Whether the road is missing from here to the next point, as at a jump.
  bool gap;
  // Whether it has a wall on each side from here to the next point.
  bool walls;
  struct FlnDVec3 position;
  // How far the road reaches to the left and to the right. Default: 0, for no road.
  double widths[2];
} FlnPathPointDef;

// A one-way path from a node, through its points, to a node. A circuit is one link from node 0 to node 0.
typedef struct FlnLinkDef {
  uint32_t size;
  uint32_t from;
  uint32_t to;
  uint32_t point_count;
  const struct FlnPathPointDef *points;
} FlnLinkDef;

// A convex polygon that cars can touch. It will never grow.
typedef struct FlnTrackFace {
  const struct FlnDVec3 *corners;
  // From 3 to 64.
  uint32_t corner_count;
  // `FLN_FACE_GROUND`, `FLN_FACE_WALL` and any bits of your own.
  uint32_t bits;
} FlnTrackFace;

// What a track is made from.
typedef struct FlnTrackDef {
  uint32_t size;
  // Whether +z is height. Default: no, +y is.
  bool z_up;
  // The length of a metre in the track's units. Default: 1.
  double metre;
  // Where links meet.
  const struct FlnDVec3 *nodes;
  const struct FlnLinkDef *links;
  // They keep their indices. Those built from the points' widths come after them.
  const struct FlnTrackFace *faces;
  // The grid. Cars beyond these line up behind.
  const struct FlnPose *starts;
  uint32_t node_count;
  uint32_t link_count;
  uint32_t face_count;
  uint32_t start_count;
  // The node at which laps begin and end. Default: 0.
  uint32_t line;
} FlnTrackDef;

// What has been worked out about a track.
typedef struct FlnTrackInfo {
  // The shortest way round from the line, or to the end if it is not a circuit.
  double lap_length;
  bool is_circuit;
  bool z_up;
} FlnTrackInfo;

// A point on a face.
typedef struct FlnContact {
  struct FlnDVec3 position;
  struct FlnVec3 normal;
  // The face's index, or `FLN_NO_FACE` if nothing was found.
  uint32_t face;
} FlnContact;

// A world's settings. The classic rules fix their own units, gravity and limits.
typedef struct FlnWorldDef {
  uint32_t size;
  // Whether to follow the classic rules: whole units, +y down. Default: no.
  bool classic;
  // Whether a full pool refuses new flights. Default: no, the oldest end.
  bool refuse_when_full;
  // Whether flights end outside the box from `least` to `greatest`. Default: no.
  bool has_bounds;
  // Steps a second, from 10 to 240. Default: 0, for 60 or under classic rules 30.
  uint32_t step_rate;
  // The most flights at once. Default: 16,384.
  uint32_t capacity;
  // The point that the world reaches 16 km from. Default: zero.
  struct FlnVec3 origin;
  // How many of your units make a metre. Default: 1.
  float units_per_metre;
  // Metres a second squared, along -y. Default: 9.81.
  float gravity;
  struct FlnVec3 least;
  struct FlnVec3 greatest;
  // Hits slower than this, in metres a second, are not reported. Default: 0.5.
  float least_hit_speed;
  // The most hits reported in a step, the hardest kept. Default: 64.
  uint32_t most_hits;
  // How many effects in a row may be started by the flights of the one before. Default: 4.
  uint32_t chain_depth;
  // The most effects that flights may start in one step. Default: 256.
  uint32_t most_chained;
  // Chooses every random stream. Default: 0.
  uint64_t seed;
  // The most decals at once. The oldest fade and go. Default: 1,024.
  uint32_t most_decals;
  // The most ribbons at once. The oldest go. Default: 4,096.
  uint32_t most_ribbons;
} FlnWorldDef;

// A world as it is now.
typedef struct FlnWorldInfo {
  uint64_t steps;
  double seconds;
  uint32_t step_rate;
  uint32_t flight_count;
  uint32_t resting_count;
  uint32_t collected_count;
  // Whether nothing will change until the next command.
  bool is_still;
  uint64_t decal_count;
  uint64_t ribbon_count;
} FlnWorldInfo;

// A flight as it is now.
typedef struct FlnFlight {
  FlnFlightId id;
  FlnLaunchId launch;
  // The tag of its launch.
  uint64_t tag;
  struct FlnVec3 position;
  // In your units a second; under classic rules, in 64ths of a unit a tick.
  struct FlnVec3 velocity;
  // A sprite's half width and half height; for a shard or a model, its radius twice.
  float half_size[2];
  bool is_resting;
  bool is_shard;
  bool is_collectable;
  // In kilograms; 0 unless it is a piece of a break.
  double mass;
  // Since its launch.
  struct FlnQuat rotation;
  // About this axis, by its length in radians a second.
  struct FlnVec3 spin;
} FlnFlight;

// It worked.
#define FLN_OK 0

// A pointer was null.
#define FLN_ERROR_NULL 1

// A handle or an id names nothing, or no longer does.
#define FLN_ERROR_STALE 2

// A number is out of range, or a definition contradicts itself.
#define FLN_ERROR_INVALID 3

// There is more of something than its limit, or than there is room for.
#define FLN_ERROR_LIMIT 4

// A structure was not initialised, or is from a newer header than the library.
#define FLN_ERROR_SIZE 5

// A file or a text is missing or cannot be read.
#define FLN_ERROR_FILE 6

// A bug in Flinders was caught. The handles of that call can only be destroyed.
#define FLN_ERROR_BUG 7

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// See `fln_classic_launch_def()`.
FlnStatus fln_classic_launch_def_init(struct FlnClassicLaunchDef *def, size_t size);

// Launches one flight. The world must have classic rules, and a free record.
FlnStatus fln_world_launch_classic(struct FlnWorld world, const struct FlnClassicLaunchDef *def, FlnFlightId *flight);

// See `fln_collider_def()`.
FlnStatus fln_collider_def_init(struct FlnColliderDef *def, size_t size);

// Adds a collider.
FlnStatus fln_world_add_collider(struct FlnWorld world, const struct FlnColliderDef *def, FlnColliderId *collider);

// Has a collider sweep to a place during the next step, carrying what lies on it.
FlnStatus fln_world_move_collider(struct FlnWorld world,
                                  FlnColliderId collider,
                                  struct FlnVec3 position,
                                  struct FlnQuat rotation);

// Gives a collider another shape and place at once. What it then holds is pushed out.
FlnStatus fln_world_reshape_collider(struct FlnWorld world, FlnColliderId collider, const struct FlnColliderDef *def);

// Removes a collider. What lay on it wakes and falls.
FlnStatus fln_world_remove_collider(struct FlnWorld world, FlnColliderId collider);

// `add.s`.
struct FlnEeResult fln_ee_add(uint32_t fs, uint32_t ft);

// `sub.s`.
struct FlnEeResult fln_ee_sub(uint32_t fs, uint32_t ft);

// `mul.s`. The order of the operands matters.
struct FlnEeResult fln_ee_mul(uint32_t fs, uint32_t ft);

// `div.s`.
struct FlnEeResult fln_ee_div(uint32_t fs, uint32_t ft);

// `rsqrt.s`: fs over the root of ft.
struct FlnEeResult fln_ee_rsqrt(uint32_t fs, uint32_t ft);

// `sqrt.s`.
struct FlnEeResult fln_ee_sqrt(uint32_t ft);

// `madd.s`. The accumulator is the result that was last written to it, since its overflow sticks.
struct FlnEeResult fln_ee_madd(struct FlnEeResult accumulator, uint32_t fs, uint32_t ft);

// `msub.s`.
struct FlnEeResult fln_ee_msub(struct FlnEeResult accumulator, uint32_t fs, uint32_t ft);

// `min.s`.
uint32_t fln_ee_min(uint32_t fs, uint32_t ft);

// `max.s`.
uint32_t fln_ee_max(uint32_t fs, uint32_t ft);

// `c.eq.s`.
bool fln_ee_equal(uint32_t fs, uint32_t ft);

// `c.lt.s`.
bool fln_ee_less(uint32_t fs, uint32_t ft);

// `cvt.s.w` with 0 fraction bits, and `vitof` with 0, 4, 12 or 15.
uint32_t fln_ee_from_fixed(int32_t value, uint8_t fraction_bits);

// `cvt.w.s` with 0 fraction bits, and `vftoi` with 0, 4, 12 or 15.
int32_t fln_ee_to_fixed(uint32_t fs, uint8_t fraction_bits);

// Sets every register to 0.
FlnStatus fln_gte_reset(struct FlnGte *gte);

// `mtc2` for registers 0 to 31, and `ctc2` for 32 to 63.
FlnStatus fln_gte_write(struct FlnGte *gte, uint32_t number, uint32_t value);

// `mfc2` for registers 0 to 31, and `cfc2` for 32 to 63.
FlnStatus fln_gte_read(const struct FlnGte *gte, uint32_t number, uint32_t *value);

// Runs the command in a `cop2` instruction word, such as 0x0180001 for RTPS.
FlnStatus fln_gte_execute(struct FlnGte *gte, uint32_t word);

// `rand()` of the library that one of `FLN_RAND_` names. `state` starts as the seed.
FlnStatus fln_rand(uint32_t library, uint64_t *state, int32_t *value);

// See `fln_blast_def()`.
FlnStatus fln_blast_def_init(struct FlnBlastDef *def, size_t size);

// Sets off a blast. It shows nothing: an effect does that.
FlnStatus fln_world_blast(struct FlnWorld world, struct FlnVec3 position, const struct FlnBlastDef *def);

// Pushes one piece, by kilograms times your units a second. A null `point` stands for its centre.
FlnStatus fln_world_apply_impulse(struct FlnWorld world,
                                  FlnFlightId piece,
                                  struct FlnVec3 impulse,
                                  const struct FlnVec3 *point);

// Breaks a piece into a few smaller ones, which part from `struck`, or from its middle if that is null.
FlnStatus fln_world_break_piece(struct FlnWorld world,
                                FlnFlightId piece,
                                const struct FlnVec3 *struck,
                                FlnLaunchId *launch);

// Has a launch shrink away over some seconds.
FlnStatus fln_world_fade(struct FlnWorld world, FlnLaunchId launch, float seconds);

// The tuning that changes nothing.
struct FlnTuning fln_tuning(void);

// See `fln_emit_def()`.
FlnStatus fln_emit_def_init(struct FlnEmitDef *def, size_t size);

// Makes the preset of this name, such as "flame", or else reads a TOML file and the pictures and models that it names.
FlnStatus fln_effect_load(const char *name_or_path, struct FlnEffect *effect);

// Reads an effect from TOML in memory, as if that were in the file at `path`, which need not exist.
FlnStatus fln_effect_parse(const char *toml, const char *path, struct FlnEffect *effect);

// Lets go of an effect.
FlnStatus fln_effect_destroy(struct FlnEffect effect);

// Fires an effect. A full pool is not an error here, but an event.
FlnStatus fln_world_emit(struct FlnWorld world,
                         struct FlnEffect effect,
                         const struct FlnEmitDef *def,
                         FlnLaunchId *launch);

// Moves an effect that is still throwing, or has flights in local space, so that it follows a bone or a car.
FlnStatus fln_world_move_emitter(struct FlnWorld world, FlnLaunchId launch, const struct FlnTransform *transform);

// Changes the rate, speed, size and colour of an effect of which anything is left.
FlnStatus fln_world_tune_emitter(struct FlnWorld world, FlnLaunchId launch, const struct FlnTuning *tuning);

// Moves the point at which an effect's beams end.
FlnStatus fln_world_aim_emitter(struct FlnWorld world, FlnLaunchId launch, struct FlnVec3 target);

// Has the pieces of a break take along the decals of the collider that stood for the model. Call it between
// `fln_world_shatter` and `fln_world_remove_collider`.
FlnStatus fln_world_pass_decals(struct FlnWorld world, FlnColliderId collider, FlnLaunchId launch);

// Stops an effect that is still throwing. What it has thrown flies on.
FlnStatus fln_world_stop(struct FlnWorld world, FlnLaunchId launch);

// Whether an effect has more to throw. One that has ended has not.
FlnStatus fln_world_is_emitting(struct FlnWorld world, FlnLaunchId launch, bool *emitting);

// Whether an effect can still be moved: it has more to throw, or flights that go by where it is.
FlnStatus fln_world_is_following(struct FlnWorld world, FlnLaunchId launch, bool *following);

// Writes up to `capacity` events of `size` bytes each: those of the last step and the commands before it.
// `count` gets how many there are in all.
FlnStatus fln_world_events(struct FlnWorld world, struct FlnEvent *events, size_t size, size_t capacity, size_t *count);

// See `fln_camera_def()`.
FlnStatus fln_camera_def_init(struct FlnCameraDef *def, size_t size);

// Makes an empty frame.
FlnStatus fln_frame_create(struct FlnFrame *frame);

// Frees a frame and its buffers.
FlnStatus fln_frame_destroy(struct FlnFrame frame);

// Refills a frame with a moment in a world's last step: 0 is its start, and 1 the present.
FlnStatus fln_world_draw(struct FlnWorld world, float fraction, struct FlnFrame frame);

// Adds a whole mesh after `fln_world_draw`, such as one that has not broken yet.
FlnStatus fln_frame_add_mesh(struct FlnFrame frame, struct FlnMesh mesh, const struct FlnTransform *transform);

// Builds a frame's buffers for a camera. `size` is `sizeof *buffers`.
FlnStatus fln_frame_build(struct FlnFrame frame,
                          const struct FlnCameraDef *camera,
                          struct FlnBuffers *buffers,
                          size_t size);

// One draw call of the last build. Make them in order: solids come first. `size` is `sizeof *batch`.
FlnStatus fln_frame_batch(struct FlnFrame frame, uint32_t index, struct FlnBatch *batch, size_t size);

// Writes up to `capacity` of a frame's lights, of `size` bytes each. `count` gets how many there are in all.
FlnStatus fln_frame_lights(struct FlnFrame frame, struct FlnLight *lights, size_t size, size_t capacity, size_t *count);

// Makes a mesh of all a fracture's pieces in their places. `FlnPiece` says which triangles are whose.
FlnStatus fln_mesh_create_pieces(struct FlnFracture fracture, struct FlnMesh *mesh);

// Writes up to `capacity` triangles of `size` bytes each, from number `first`. `count` gets how many there are from there on.
FlnStatus fln_mesh_triangles(struct FlnMesh mesh,
                             uint32_t first,
                             struct FlnTriangle *triangles,
                             size_t size,
                             size_t capacity,
                             size_t *count);

// Makes one that has seen nothing.
FlnStatus fln_instancer_create(struct FlnInstancer *instancer);

// Frees an instancer and its arrays.
FlnStatus fln_instancer_destroy(struct FlnInstancer instancer);

// Catches up with a moment in a world's last step, as for `fln_world_draw`, after any steps and restores. The frame
// `effects` is refilled with all that is not an instance: sprites, decals, ribbons and lights. `size` is `sizeof *changes`.
FlnStatus fln_instancer_update(struct FlnInstancer instancer,
                               struct FlnWorld world,
                               float fraction,
                               struct FlnFrame effects,
                               struct FlnChanges *changes,
                               size_t size);

// Describes an instance. `size` is `sizeof *instance`.
FlnStatus fln_instancer_instance(struct FlnInstancer instancer, uint32_t id, struct FlnInstance *instance, size_t size);

// One draw call of an instance: there is one for each material. `size` is `sizeof *batch`.
FlnStatus fln_instancer_batch(struct FlnInstancer instancer,
                              uint32_t id,
                              uint32_t index,
                              struct FlnBatch *batch,
                              size_t size);

// See `fln_material_def()`.
FlnStatus fln_material_def_init(struct FlnMaterialDef *def, size_t size);

// See `fln_mesh_def()`.
FlnStatus fln_mesh_def_init(struct FlnMeshDef *def, size_t size);

// Makes a mesh from arrays, which are copied.
FlnStatus fln_mesh_create(const struct FlnMeshDef *def, struct FlnMesh *mesh);

// Reads a glTF, GLB, OBJ or TMD file, with its materials and textures.
FlnStatus fln_mesh_load(const char *path, struct FlnMesh *mesh);

// Makes the built-in textured crate, 1 unit each way and standing on y = 0.
FlnStatus fln_mesh_create_crate(struct FlnMesh *mesh);

// Makes a copy in another pose, as after your own skinning, from three packed floats for each vertex.
// `normals` may be null.
FlnStatus fln_mesh_create_posed(struct FlnMesh source,
                                const float *positions,
                                const float *normals,
                                size_t vertex_count,
                                struct FlnMesh *mesh);

// Describes a mesh. `size` is `sizeof *info`.
FlnStatus fln_mesh_info(struct FlnMesh mesh, struct FlnMeshInfo *info, size_t size);

// Lets go of a mesh.
FlnStatus fln_mesh_destroy(struct FlnMesh mesh);

// See `fln_morph_target_def()`.
FlnStatus fln_morph_target_def_init(struct FlnMorphTargetDef *def, size_t size);

// Makes a morpher. Weights mean what they do in glTF.
FlnStatus fln_morpher_create(struct FlnMesh base,
                             const struct FlnMorphTargetDef *targets,
                             uint32_t target_count,
                             struct FlnMorpher *morpher);

// Reads a model with its morph targets and the animations of their weights.
FlnStatus fln_morpher_load(const char *path, struct FlnMorpher *morpher);

// Lets go of a morpher.
FlnStatus fln_morpher_destroy(struct FlnMorpher morpher);

// Describes a morpher. `size` is `sizeof *info`.
FlnStatus fln_morpher_info(struct FlnMorpher morpher, struct FlnMorpherInfo *info, size_t size);

// Writes up to `capacity` weights, as they are at a time in an animation.
FlnStatus fln_morpher_weights_at(struct FlnMorpher morpher,
                                 uint32_t animation,
                                 float seconds,
                                 float *weights,
                                 size_t capacity);

// Writes three floats for each vertex of a pose. Weights left off the end are 0.
FlnStatus fln_morpher_blend(struct FlnMorpher morpher,
                            const float *weights,
                            size_t weight_count,
                            float *positions,
                            size_t vertex_count);

// Makes a mesh of a pose, normals too, to draw or to break.
FlnStatus fln_morpher_pose(struct FlnMorpher morpher, const float *weights, size_t weight_count, struct FlnMesh *mesh);

// The classic blend of 16-bit positions, three for each vertex, with all its quirks. `out` may be `base`.
FlnStatus fln_blend_classic(const int16_t *base,
                            float scale,
                            const struct FlnClassicTarget *targets,
                            size_t target_count,
                            int16_t *out,
                            size_t vertex_count);

// See `fln_object_def()`.
FlnStatus fln_object_def_init(struct FlnObjectDef *def, size_t size);

// Adds an object.
FlnStatus fln_world_add_object(struct FlnWorld world, const struct FlnObjectDef *def, FlnObjectId *object);

// Puts an object somewhere else.
FlnStatus fln_world_move_object(struct FlnWorld world, FlnObjectId object, struct FlnTransform transform);

// Takes an object away unbroken.
FlnStatus fln_world_remove_object(struct FlnWorld world, FlnObjectId object);

// Breaks all of an object. Its pieces fly away from `struck`, or from its middle if that is null.
FlnStatus fln_world_explode(struct FlnWorld world,
                            FlnObjectId object,
                            const struct FlnVec3 *struck,
                            FlnLaunchId *launch);

// Writes up to `capacity` objects of `size` bytes each. `count` gets how many there are in all.
FlnStatus fln_world_objects(struct FlnWorld world,
                            struct FlnObject *objects,
                            size_t size,
                            size_t capacity,
                            size_t *count);

// One of the pieces. `size` is `sizeof(FlnPiece)`.
FlnStatus fln_fracture_piece(struct FlnFracture fracture, uint32_t index, struct FlnPiece *piece, size_t size);

// The points of a piece's convex hull about its centre, or of the nearest hull to it that fits. `capacity` is at least 4.
FlnStatus fln_fracture_hull(struct FlnFracture fracture,
                            uint32_t index,
                            struct FlnVec3 *points,
                            size_t capacity,
                            size_t *count);

// Writes up to `capacity` of the pieces that one touches, and gives how many there are. `size` is `sizeof(FlnNeighbour)`.
FlnStatus fln_fracture_neighbours(struct FlnFracture fracture,
                                  uint32_t index,
                                  struct FlnNeighbour *neighbours,
                                  size_t size,
                                  size_t capacity,
                                  size_t *count);

// See `fln_query_def()`.
FlnStatus fln_query_def_init(struct FlnQueryDef *def, size_t size);

// Finds the first thing along a ray, within a distance. `size` is `sizeof *hit`.
FlnStatus fln_world_cast_ray(struct FlnWorld world,
                             struct FlnVec3 origin,
                             struct FlnVec3 direction,
                             float distance,
                             const struct FlnQueryDef *def,
                             struct FlnRayHit *hit,
                             size_t size);

// Writes up to `capacity` of the things in a sphere, a capsule or a box. `count` gets how many there are in all.
FlnStatus fln_world_overlap(struct FlnWorld world,
                            const struct FlnColliderDef *shape,
                            const struct FlnQueryDef *def,
                            struct FlnFound *found,
                            size_t capacity,
                            size_t *count);

// See `fln_race_def()`.
FlnStatus fln_race_def_init(struct FlnRaceDef *def, size_t size);

// Lines the cars up. Each one's status says where.
FlnStatus fln_race_create(struct FlnTrack track, const struct FlnRaceDef *def, struct FlnRace *race);

// Makes one race the same as another, to take a snapshot or to go back to one.
FlnStatus fln_race_copy(struct FlnRace to, struct FlnRace from);

// Frees a race.
FlnStatus fln_race_destroy(struct FlnRace race);

// Says where a car is now, and which face it touches, or `FLN_NO_FACE`.
FlnStatus fln_race_report(struct FlnRace race, uint32_t car, const struct FlnPose *pose, uint32_t face);

// Starts a car from anywhere, and searches the whole track for it.
FlnStatus fln_race_place(struct FlnRace race, uint32_t car, const struct FlnPose *pose);

// Has the next step put a car back.
FlnStatus fln_race_ask_put_back(struct FlnRace race, uint32_t car);

// Damages the zone of a car that faces a point. `speed` is the closing speed.
FlnStatus fln_race_impact(struct FlnRace race, uint32_t car, struct FlnDVec3 point, double speed);

// Clears a car's damage.
FlnStatus fln_race_repair(struct FlnRace race, uint32_t car);

// Follows each car to its reported pose, puts back those that are due, and works out the order.
FlnStatus fln_race_step(struct FlnRace race, double seconds);

// Writes up to `capacity` events of the last step, of `size` bytes each. `count` gets how many there are in all.
FlnStatus fln_race_events(struct FlnRace race,
                          struct FlnRaceEvent *events,
                          size_t size,
                          size_t capacity,
                          size_t *count);

// Describes a car. `size` is `sizeof *status`.
FlnStatus fln_race_status(struct FlnRace race, uint32_t car, struct FlnCarStatus *status, size_t size);

// A hash of the whole state, the same on every machine.
FlnStatus fln_race_hash(struct FlnRace race, uint64_t *hash);

// Starts to record all that is done to a world, and drops any recording in progress. A restore cuts the abandoned future out.
FlnStatus fln_world_start_recording(struct FlnWorld world);

// Ends the recording, and makes a replay of it up to the last step.
FlnStatus fln_world_stop_recording(struct FlnWorld world, struct FlnReplay *replay);

// Makes a world what the recorded one was after a step, or at the nearer end. The next step is the quickest to reach.
FlnStatus fln_world_seek(struct FlnWorld world, struct FlnReplay replay, uint64_t step);

// Describes a replay. `size` is `sizeof *info`.
FlnStatus fln_replay_info(struct FlnReplay replay, struct FlnReplayInfo *info, size_t size);

// Writes the bytes of a `.freplay` file, as `fln_snapshot_encode` does those of a saved world.
FlnStatus fln_replay_encode(struct FlnReplay replay, uint8_t *bytes, size_t capacity, size_t *count);

// Makes a replay from such bytes.
FlnStatus fln_replay_decode(const uint8_t *bytes, size_t count, struct FlnReplay *replay);

// Frees a replay.
FlnStatus fln_replay_destroy(struct FlnReplay replay);

// See `fln_robot_def()`.
FlnStatus fln_robot_def_init(struct FlnRobotDef *def, size_t size);

// Adds a robot.
FlnStatus fln_world_add_robot(struct FlnWorld world, const struct FlnRobotDef *def, FlnRobotId *robot);

// Removes a robot.
FlnStatus fln_world_remove_robot(struct FlnWorld world, FlnRobotId robot);

// Writes up to `capacity` robots of `size` bytes each. `count` gets how many there are in all.
FlnStatus fln_world_robots(struct FlnWorld world, struct FlnRobot *robots, size_t size, size_t capacity, size_t *count);

// See `fln_cut_def()`.
FlnStatus fln_cut_def_init(struct FlnCutDef *def, size_t size);

// See `fln_shatter_def()`.
FlnStatus fln_shatter_def_init(struct FlnShatterDef *def, size_t size);

// Cuts a mesh.
FlnStatus fln_fracture_create(struct FlnMesh mesh, const struct FlnCutDef *def, struct FlnFracture *fracture);

// Cuts a mesh in whole units as the classic rules do, keeping the first `most` pieces. `radius` is the
// object's; 0 takes it from the mesh.
FlnStatus fln_fracture_create_classic(struct FlnMesh mesh,
                                      uint32_t radius,
                                      uint32_t most,
                                      struct FlnFracture *fracture);

// How many pieces there are.
FlnStatus fln_fracture_piece_count(struct FlnFracture fracture, uint32_t *count);

// Lets go of a fracture.
FlnStatus fln_fracture_destroy(struct FlnFracture fracture);

// Breaks a model: each piece becomes a flight, where it was in the model.
FlnStatus fln_world_shatter(struct FlnWorld world,
                            struct FlnFracture fracture,
                            const struct FlnShatterDef *def,
                            FlnLaunchId *launch);

// Takes a new snapshot.
FlnStatus fln_snapshot_create(struct FlnWorld world, struct FlnSnapshot *snapshot);

// Overwrites a snapshot, with no allocation once it has held as much.
FlnStatus fln_snapshot_update(struct FlnSnapshot snapshot, struct FlnWorld world);

// Frees a snapshot.
FlnStatus fln_snapshot_destroy(struct FlnSnapshot snapshot);

// Makes a world what a snapshot was taken of. Forget the ids that it gave out since: it will give them again.
FlnStatus fln_world_restore(struct FlnWorld world, struct FlnSnapshot snapshot);

// Writes a snapshot as the bytes of a saved world, which holds its own meshes and loads on any machine.
// `count` gets their number, even if it is more than `capacity`, which is `FLN_ERROR_LIMIT`.
FlnStatus fln_snapshot_encode(struct FlnSnapshot snapshot, uint8_t *bytes, size_t capacity, size_t *count);

// Makes a snapshot from the bytes of a saved world.
FlnStatus fln_snapshot_decode(const uint8_t *bytes, size_t count, struct FlnSnapshot *snapshot);

// Why this thread's last failed call failed. It is never null, and is overwritten by the next failure.
const char *fln_error_message(void);

// What was odd about the last file that this thread read, with a line for each thing. It is never null, and mostly empty.
const char *fln_warnings(void);

// The library's version, such as "0.1.0".
const char *fln_version(void);

// See `fln_structure_def()`.
FlnStatus fln_structure_def_init(struct FlnStructureDef *def, size_t size);

// See `fln_blow_def()`.
FlnStatus fln_blow_def_init(struct FlnBlowDef *def, size_t size);

// Hits every structure near a point. `toward` is the blow's direction, or zero. `loosened` gets how many pieces came loose.
FlnStatus fln_world_hit(struct FlnWorld world,
                        struct FlnVec3 point,
                        struct FlnVec3 toward,
                        const struct FlnBlowDef *def,
                        uint32_t *loosened);

// Describes what stands. `size` is `sizeof *remains`. Up to `capacity` indices of its fracture's pieces go in `pieces`.
FlnStatus fln_world_remains(struct FlnWorld world,
                            FlnObjectId object,
                            struct FlnRemains *remains,
                            size_t size,
                            uint32_t *pieces,
                            size_t capacity);

// Makes a mesh of what stands, in the model's coordinates, for your own collision.
FlnStatus fln_mesh_create_remains(struct FlnWorld world, FlnObjectId object, struct FlnMesh *mesh);

// See `fln_path_point_def()`.
FlnStatus fln_path_point_def_init(struct FlnPathPointDef *def, size_t size);

// See `fln_link_def()`.
FlnStatus fln_link_def_init(struct FlnLinkDef *def, size_t size);

// See `fln_track_def()`.
FlnStatus fln_track_def_init(struct FlnTrackDef *def, size_t size);

// Makes a track from arrays, which are copied.
FlnStatus fln_track_create(const struct FlnTrackDef *def, struct FlnTrack *track);

// Reads a track from a CSV, TOML, model or POD circuit file.
FlnStatus fln_track_load(const char *path, struct FlnTrack *track);

// Lets go of a track.
FlnStatus fln_track_destroy(struct FlnTrack track);

// Describes a track. `size` is `sizeof *info`.
FlnStatus fln_track_info(struct FlnTrack track, struct FlnTrackInfo *info, size_t size);

// The ground nearest in height to a point, no more than `above` over it or `below` under it.
FlnStatus fln_track_ground(struct FlnTrack track,
                           struct FlnDVec3 point,
                           double above,
                           double below,
                           struct FlnContact *contact,
                           size_t size);

// The first wall on the straight line between two points.
FlnStatus fln_track_wall(struct FlnTrack track,
                         struct FlnDVec3 from,
                         struct FlnDVec3 to,
                         struct FlnContact *contact,
                         size_t size);

// A level pose on a link, heading along it, at a distance from its first node.
FlnStatus fln_track_pose_along(struct FlnTrack track, uint32_t link, double distance, struct FlnPose *pose);

// Scales, then rotates, then moves.
struct FlnTransform fln_transform(struct FlnVec3 translation, struct FlnQuat rotation, struct FlnVec3 scale);

// Fills a definition of `size` bytes with the defaults, as `fln_world_def()` does. Each kind has such a function.
FlnStatus fln_world_def_init(struct FlnWorldDef *def, size_t size);

// Makes an empty world.
FlnStatus fln_world_create(const struct FlnWorldDef *def, struct FlnWorld *world);

// Frees a world.
FlnStatus fln_world_destroy(struct FlnWorld world);

// Moves everything on by one step.
FlnStatus fln_world_step(struct FlnWorld world);

// Moves everything on by up to 3,000 ticks of 1/300 s. Only classic steps may vary so.
FlnStatus fln_world_step_ticks(struct FlnWorld world, uint32_t ticks);

// A hash of the whole state, the same on every machine.
FlnStatus fln_world_hash(struct FlnWorld world, uint64_t *hash);

// Describes a world. `size` is `sizeof *info`.
FlnStatus fln_world_info(struct FlnWorld world, struct FlnWorldInfo *info, size_t size);

// Writes up to `capacity` flights of `size` bytes each, in launch order. `count` gets how many there are in all.
FlnStatus fln_world_flights(struct FlnWorld world,
                            struct FlnFlight *flights,
                            size_t size,
                            size_t capacity,
                            size_t *count);

// The nearest shard along a ray, or 0. Colliders do not block it.
FlnStatus fln_world_pick(struct FlnWorld world, struct FlnVec3 origin, struct FlnVec3 direction, FlnFlightId *flight);

// Picks up a collectable fragment that is at rest.
FlnStatus fln_world_collect(struct FlnWorld world, FlnFlightId fragment);

// Ends one flight, with no event.
FlnStatus fln_world_remove_flight(struct FlnWorld world, FlnFlightId flight);

// Ends a launch: it stops throwing, and its flights, decals and ribbons are gone.
FlnStatus fln_world_discard(struct FlnWorld world, FlnLaunchId launch);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// The defaults of each definition: `FlnWorldDef def = fln_world_def();`
#define FLN_DEFAULTS(Type, name) \
  static inline Type name(void) { \
    Type def; \
    name##_init(&def, sizeof def); \
    return def; \
  }
FLN_DEFAULTS(FlnWorldDef, fln_world_def)
FLN_DEFAULTS(FlnColliderDef, fln_collider_def)
FLN_DEFAULTS(FlnMaterialDef, fln_material_def)
FLN_DEFAULTS(FlnMeshDef, fln_mesh_def)
FLN_DEFAULTS(FlnCutDef, fln_cut_def)
FLN_DEFAULTS(FlnShatterDef, fln_shatter_def)
FLN_DEFAULTS(FlnBlastDef, fln_blast_def)
FLN_DEFAULTS(FlnQueryDef, fln_query_def)
FLN_DEFAULTS(FlnObjectDef, fln_object_def)
FLN_DEFAULTS(FlnStructureDef, fln_structure_def)
FLN_DEFAULTS(FlnBlowDef, fln_blow_def)
FLN_DEFAULTS(FlnRobotDef, fln_robot_def)
FLN_DEFAULTS(FlnClassicLaunchDef, fln_classic_launch_def)
FLN_DEFAULTS(FlnEmitDef, fln_emit_def)
FLN_DEFAULTS(FlnCameraDef, fln_camera_def)
FLN_DEFAULTS(FlnMorphTargetDef, fln_morph_target_def)
FLN_DEFAULTS(FlnPathPointDef, fln_path_point_def)
FLN_DEFAULTS(FlnLinkDef, fln_link_def)
FLN_DEFAULTS(FlnTrackDef, fln_track_def)
FLN_DEFAULTS(FlnRaceDef, fln_race_def)
#undef FLN_DEFAULTS
