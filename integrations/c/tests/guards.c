// Mistakes get a code and a message, and programs built against other headers still work.
#include <math.h>

#include "expect.h"

static FlnWorld new_world(void) {
  FlnWorld world;
  FlnWorldDef def = fln_world_def();
  OK(fln_world_create(&def, &world));
  return world;
}

static void nulls_and_stale_ids(void) {
  FlnWorld world = new_world(), gone = new_world();
  FlnColliderDef def = fln_collider_def();
  FlnColliderId id;
  const uint64_t before = hash_of(world);
  FAILS(fln_world_create(NULL, &gone), FLN_ERROR_NULL, "`def`");
  FAILS(fln_world_add_collider(world, &def, NULL), FLN_ERROR_NULL, "`collider`");
  FAILS(fln_world_events(world, NULL, sizeof(FlnEvent), 1, &(size_t){0}), FLN_ERROR_NULL, "`events`");
  FAILS(fln_world_move_emitter(world, 1, NULL), FLN_ERROR_NULL, "`transform`");
  def.position.y = NAN;
  FAILS(fln_world_add_collider(world, &def, &id), FLN_ERROR_INVALID, "NaN");
  def.shape = 9;
  FAILS(fln_world_add_collider(world, &def, &id), FLN_ERROR_INVALID, "`shape`");
  def.shape = FLN_SHAPE_MESH;
  FAILS(fln_world_add_collider(world, &def, &id), FLN_ERROR_STALE, "mesh");
  FAILS(fln_world_remove_collider(world, 12), FLN_ERROR_STALE, "collider");
  FAILS(fln_world_step_ticks(world, 1), FLN_ERROR_INVALID, "classic");
  EXPECT(hash_of(world) == before);

  FAILS(fln_mesh_destroy((FlnMesh){world.id}), FLN_ERROR_STALE, "mesh");
  OK(fln_world_destroy(gone));
  FAILS(fln_world_step(gone), FLN_ERROR_STALE, "world");
  FAILS(fln_world_destroy(gone), FLN_ERROR_STALE, "world");
  OK(fln_world_destroy(world));
}

static void other_sizes(void) {
  FlnWorld world;
  FlnWorldDef blank = {0};
  FAILS(fln_world_create(&blank, &world), FLN_ERROR_SIZE, "initialised");

  struct {
    FlnWorldDef def;
    uint64_t more;
  } newer;
  FAILS(fln_world_def_init(&newer.def, sizeof newer), FLN_ERROR_SIZE, "older than the header");
  FAILS(fln_world_create(&newer.def, &world), FLN_ERROR_SIZE, "older than the header");

  // Structures that end early, on the heap, where valgrind sees any byte past them.
  const size_t def_size = offsetof(FlnWorldDef, capacity), info_size = offsetof(FlnWorldInfo, flight_count);
  const uint32_t rate = 144;
  char *older = malloc(def_size), *info = malloc(info_size);
  OK(fln_world_def_init((FlnWorldDef *)older, def_size));
  memcpy(older + offsetof(FlnWorldDef, step_rate), &rate, sizeof rate);
  OK(fln_world_create((FlnWorldDef *)older, &world));
  OK(fln_world_info(world, (FlnWorldInfo *)info, info_size));
  EXPECT(memcmp(info + offsetof(FlnWorldInfo, step_rate), &rate, sizeof rate) == 0);
  free(older);
  free(info);
  OK(fln_world_destroy(world));
}

static void bad_meshes(void) {
  float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
  uint32_t indices[] = {0, 1, 3}, too_long = 4;
  FlnMesh mesh;
  FlnMeshDef def = fln_mesh_def();
  FAILS(fln_mesh_create(&def, &mesh), FLN_ERROR_INVALID, "no faces");
  def.vertex_count = UINT32_MAX;
  FAILS(fln_mesh_create(&def, &mesh), FLN_ERROR_LIMIT, "vertices");
  def.vertex_count = def.index_count = 3;
  FAILS(fln_mesh_create(&def, &mesh), FLN_ERROR_NULL, "`positions`");
  def.positions = positions;
  FAILS(fln_mesh_create(&def, &mesh), FLN_ERROR_NULL, "`indices`");
  def.indices = indices;
  FAILS(fln_mesh_create(&def, &mesh), FLN_ERROR_INVALID, "vertex 3");
  def.face_sizes = &too_long;
  def.face_count = 1;
  FAILS(fln_mesh_create(&def, &mesh), FLN_ERROR_INVALID, "whole faces");
}

static void files(void) {
  FlnMesh mesh;
  FlnTrack track;
  FlnEffect effect;
  FlnMorpher morpher;
  float weight;
  FAILS(fln_mesh_load("absent.glb", &mesh), FLN_ERROR_FILE, "absent.glb");
  FAILS(fln_mesh_load("\xff.glb", &mesh), FLN_ERROR_INVALID, "UTF-8");
  FAILS(fln_effect_parse("version = 1\n[[layer]]\nsped = 1", "typed.toml", &effect), FLN_ERROR_FILE, "sped");
  OK(fln_effect_parse("version = 1\n[[layer]]\nsprite = \"spark\"", "typed.toml", &effect));
  OK(fln_mesh_load("sail.gltf", &mesh));
  OK(fln_morpher_load("sail.gltf", &morpher));
  OK(fln_morpher_weights_at(morpher, 0, 0.5f, &weight, 1));
  EXPECT(fabsf(weight - 0.5f) < 0.001f);
  FAILS(fln_morpher_weights_at(morpher, 1, 0, &weight, 1), FLN_ERROR_INVALID, "animation");
  OK(fln_track_load("ring.csv", &track));
  OK(fln_effect_destroy(effect) | fln_mesh_destroy(mesh) | fln_morpher_destroy(morpher) | fln_track_destroy(track));
}

static void glow(void) {
  FlnMesh mesh;
  FlnFrame frame;
  FlnBuffers buffers;
  FlnBatch batch;
  FlnCameraDef camera = fln_camera_def();
  FlnTransform place = fln_transform((FlnVec3){0, 0, -5}, (FlnQuat){0, 0, 0, 1}, (FlnVec3){1, 1, 1});
  OK(fln_mesh_load("sail.gltf", &mesh) | fln_frame_create(&frame));
  OK(fln_frame_add_mesh(frame, mesh, &place));
  OK(fln_frame_build(frame, &camera, &buffers, sizeof buffers));
  OK(fln_frame_batch(frame, 0, &batch, sizeof batch));
  // The file's linear 0.2 is 124 in sRGB.
  EXPECT(batch.glow[0] == 255 && batch.glow[1] == 124 && batch.glow[2] == 0 && !batch.glow_rgba && batch.tag == 0);
  OK(fln_frame_destroy(frame) | fln_mesh_destroy(mesh));
}

static void solids(void) {
  const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
  const uint32_t indices[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
  FlnMeshDef shape = fln_mesh_def();
  shape.vertex_count = 4;
  shape.positions = corners;
  shape.index_count = 12;
  shape.indices = indices;
  FlnCutDef cut = fln_cut_def();
  cut.made_of = "stone";
  cut.slice_point.y = 0.5f;
  cut.slice_normal.y = 1;
  FlnMesh mesh;
  FlnFracture fracture;
  OK(fln_mesh_create(&shape, &mesh));
  OK(fln_fracture_create(mesh, &cut, &fracture));
  for (uint32_t index = 0; index < 2; index++) {
    FlnPiece piece;
    FlnNeighbour other;
    FlnVec3 hull[16];
    size_t points, touching;
    OK(fln_fracture_piece(fracture, index, &piece, sizeof piece));
    OK(fln_fracture_hull(fracture, index, hull, 16, &points));
    OK(fln_fracture_neighbours(fracture, index, &other, sizeof other, 1, &touching));
    // The tip is an eighth of the tetrahedron.
    const bool is_tip = piece.centre.y > 0.5f;
    const double error = piece.mass - 2600.0 / 6 * (is_tip ? 1 : 7) / 8;
    EXPECT(piece.is_solid && error * error < 0.001 && points == (is_tip ? 4u : 6u));
    EXPECT(touching == 1 && other.piece == 1 - index && other.area > 0.1249 && other.area < 0.1251);
    FAILS(fln_fracture_piece(fracture, 2, &piece, sizeof piece), FLN_ERROR_INVALID, "below 2");
  }
  OK(fln_fracture_destroy(fracture));
  cut.made_of = "stoen";
  FAILS(fln_fracture_create(mesh, &cut, &fracture), FLN_ERROR_FILE, "stone");
  OK(fln_mesh_destroy(mesh));
}

static void fragments(void) {
  FlnWorld world = new_world();
  FlnMesh mesh;
  FlnFracture fracture;
  FlnCutDef cut = fln_cut_def();
  FlnColliderDef floor = fln_collider_def();
  FlnShatterDef blow = fln_shatter_def();
  uint64_t launch, picked;
  uint32_t pieces;
  cut.pieces = 6;
  blow.collectable = true;
  OK(fln_mesh_load("sail.gltf", &mesh));
  OK(fln_fracture_create(mesh, &cut, &fracture));
  OK(fln_fracture_piece_count(fracture, &pieces));
  OK(fln_world_add_collider(world, &floor, &launch));
  OK(fln_world_shatter(world, fracture, &blow, &launch));
  for (int step = 0; step < 400; step++) OK(fln_world_step(world));

  FlnFlight flights[2];
  size_t count;
  bool emitting;
  OK(fln_world_flights(world, flights, sizeof *flights, 2, &count));
  OK(fln_world_is_emitting(world, launch, &emitting));
  EXPECT(count == pieces && count > 2 && flights->is_resting && flights->launch == launch && !emitting);
  OK(fln_world_pick(world, (FlnVec3){flights->position.x, 5, flights->position.z}, (FlnVec3){0, -1, 0}, &picked));
  EXPECT(picked != 0);
  OK(fln_world_collect(world, flights[0].id) | fln_world_remove_flight(world, flights[1].id));
  FAILS(fln_world_remove_flight(world, flights[1].id), FLN_ERROR_STALE, "flight");

  FlnWorldInfo info;
  for (int step = 0; step < 200; step++) OK(fln_world_step(world)); // for those that lay on them
  OK(fln_world_info(world, &info, sizeof info));
  EXPECT(info.steps == 600 && info.flight_count == pieces - 2 && info.collected_count == 1 && info.is_still);
  OK(fln_world_discard(world, launch));
  FAILS(fln_world_discard(world, launch), FLN_ERROR_STALE, "launch");
  OK(fln_world_destroy(world) | fln_fracture_destroy(fracture) | fln_mesh_destroy(mesh));
}

int main(void) {
  EXPECT(strlen(fln_error_message()) == 0 && strchr(fln_version(), '.') != NULL);
  nulls_and_stale_ids();
  other_sizes();
  bad_meshes();
  files();
  glow();
  solids();
  fragments();
}
