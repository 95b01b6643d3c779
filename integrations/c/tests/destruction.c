// Debris is thrown, pushed and found; a wall loses a hole; a robot clears up; and all of it plays again.
#include "expect.h"

static const FlnVec3 DOWN = {0, -1, 0}, AHEAD = {0, 0, -1};

static bool is_near(double found, double wanted) { return found > wanted - 0.02 && found < wanted + 0.02; }

static FlnTransform at(float x, float y, float z) {
  return fln_transform((FlnVec3){x, y, z}, (FlnQuat){0, 0, 0, 1}, (FlnVec3){1, 1, 1});
}

static FlnWorldInfo info_of(FlnWorld world) {
  FlnWorldInfo info;
  OK(fln_world_info(world, &info, sizeof info));
  return info;
}

static void run(FlnWorld world, int steps) {
  while (steps--) OK(fln_world_step(world));
}

static FlnWorld floored(FlnColliderId *floor) {
  FlnWorld world;
  FlnWorldDef def = fln_world_def();
  FlnColliderDef ground = fln_collider_def();
  def.capacity = 256;
  OK(fln_world_create(&def, &world));
  OK(fln_world_add_collider(world, &ground, floor));
  return world;
}

// A stone box that stands on its origin, with these half sides.
static FlnFracture box_in(float x, float y, float z, uint32_t pieces) {
  static const uint32_t indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                     2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
  FlnVec3 corners[8];
  for (int i = 0; i < 8; i++) corners[i] = (FlnVec3){i & 1 ? x : -x, i & 2 ? 2 * y : 0, i & 4 ? z : -z};
  FlnMesh mesh;
  FlnFracture fracture;
  FlnMeshDef def = fln_mesh_def();
  FlnCutDef cut = fln_cut_def();
  def.vertex_count = 8, def.positions = &corners->x, def.indices = indices, def.index_count = 36;
  cut.pieces = pieces, cut.made_of = "stone";
  OK(fln_mesh_create(&def, &mesh));
  OK(fln_fracture_create(mesh, &cut, &fracture));
  OK(fln_mesh_destroy(mesh));
  return fracture;
}

static FlnShatterDef limp(void) {
  FlnShatterDef def = fln_shatter_def();
  def.speed = def.lift = def.scatter = def.spin = (FlnSpan){0, 0};
  return def;
}

static FlnRayHit cast(FlnWorld world, FlnVec3 origin, FlnVec3 direction) {
  FlnRayHit hit;
  FlnQueryDef query = fln_query_def();
  OK(fln_world_cast_ray(world, origin, direction, 20, &query, &hit, sizeof hit));
  return hit;
}

static FlnFlight first_flight(FlnWorld world) {
  FlnFlight flight;
  size_t count;
  OK(fln_world_flights(world, &flight, sizeof flight, 1, &count));
  EXPECT(count > 0);
  return flight;
}

static FlnEvent event_of(FlnWorld world, uint32_t kind) {
  FlnEvent events[32], found = {0};
  size_t count;
  OK(fln_world_events(world, events, sizeof *events, 32, &count));
  for (size_t i = 0; i < count && i < 32; i++) found = events[i].kind == kind ? events[i] : found;
  return found;
}

static double volume_of(FlnMesh mesh, uint32_t first, size_t count) {
  FlnTriangle *triangles = malloc(count * sizeof *triangles);
  size_t rest;
  double volume = 0;
  OK(fln_mesh_triangles(mesh, first, triangles, sizeof *triangles, count, &rest));
  EXPECT(rest >= count);
  for (size_t i = 0; i < count; i++) {
    FlnVec3 a = triangles[i].positions[0], b = triangles[i].positions[1], c = triangles[i].positions[2];
    volume += (a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x)) / 6;
  }
  free(triangles);
  return volume;
}

static void debris(void) {
  FlnColliderId floor, foot;
  FlnWorld world = floored(&floor);
  FlnFracture block = box_in(0.25f, 0.25f, 0.25f, 1);
  FlnShatterDef drop = limp();
  FlnLaunchId launch;
  drop.tag = 7;
  OK(fln_world_shatter(world, block, &drop, &launch));
  run(world, 30);
  FlnFlight piece = first_flight(world);
  FlnRayHit top = cast(world, (FlnVec3){0, 3, 0}, DOWN), beside = cast(world, (FlnVec3){1, 3, 0}, DOWN);
  EXPECT(piece.is_resting && top.found.piece == piece.id && top.tag == 7 && is_near(top.distance, 2.5));
  EXPECT(beside.found.collider == floor && is_near(beside.normal.y, 1));
  EXPECT(cast(world, (FlnVec3){0, 3, 0}, AHEAD).found.collider == 0);

  FlnColliderDef capsule = fln_collider_def();
  FlnQueryDef pieces = fln_query_def();
  FlnFound found[2];
  size_t count;
  capsule.shape = FLN_SHAPE_CAPSULE, capsule.radius = 0.2f, capsule.position = (FlnVec3){0, 1.4f, 0};
  pieces.colliders = FLN_MEETS_NOTHING;
  OK(fln_world_overlap(world, &capsule, &pieces, found, 2, &count));
  EXPECT(count == 1 && found->piece == piece.id);
  capsule.position.x = 5;
  OK(fln_world_add_collider(world, &capsule, &foot));
  capsule.height = 1;
  OK(fln_world_reshape_collider(world, foot, &capsule));
  EXPECT(is_near(cast(world, (FlnVec3){5, 3, 0}, DOWN).position.y, 1.9));

  FlnBlastDef blast = fln_blast_def();
  blast.collision_mask = 2;
  OK(fln_world_blast(world, (FlnVec3){-1, 0.2f, 0}, &blast));
  EXPECT(first_flight(world).is_resting);
  OK(fln_world_apply_impulse(world, piece.id, (FlnVec3){0, 2 * piece.mass, 0}, NULL));
  EXPECT(is_near(first_flight(world).velocity.y, 2) && is_near(first_flight(world).spin.z, 0));
  blast.collision_mask = 1;
  OK(fln_world_blast(world, (FlnVec3){-1, 0.2f, 0}, &blast));
  EXPECT(first_flight(world).velocity.x > 1);

  OK(fln_world_break_piece(world, piece.id, NULL, &launch));
  EXPECT(info_of(world).flight_count > 1);
  FAILS(fln_world_break_piece(world, piece.id, NULL, &launch), FLN_ERROR_STALE, "flight");
  OK(fln_world_fade(world, launch, 0.1f));
  run(world, 10);
  EXPECT(info_of(world).flight_count == 0);
  OK(fln_world_destroy(world) | fln_fracture_destroy(block));
}

static void geometry(void) {
  FlnFracture block = box_in(0.5f, 1, 1.5f, 3);
  FlnMesh pieces;
  double total = 0;
  OK(fln_mesh_create_pieces(block, &pieces));
  for (uint32_t index = 0; index < 3; index++) {
    FlnPiece piece;
    OK(fln_fracture_piece(block, index, &piece, sizeof piece));
    EXPECT(is_near(volume_of(pieces, piece.first_triangle, piece.triangle_count), piece.volume));
    total += piece.volume;
  }
  EXPECT(is_near(total, 6));
  OK(fln_mesh_destroy(pieces) | fln_fracture_destroy(block));
}

static void check_replay(FlnWorld world, uint64_t hash_at_start) {
  FlnReplay recorded, read;
  FlnReplayInfo info;
  size_t size;
  uint64_t hash = hash_of(world), steps = info_of(world).steps;
  OK(fln_world_stop_recording(world, &recorded));
  FAILS(fln_world_stop_recording(world, &read), FLN_ERROR_INVALID, "not recording");
  FAILS(fln_replay_encode(recorded, NULL, 0, &size), FLN_ERROR_LIMIT, "do not fit");
  uint8_t *bytes = malloc(size);
  OK(fln_replay_encode(recorded, bytes, size, &size));
  OK(fln_replay_decode(bytes, size, &read));
  free(bytes);
  OK(fln_world_seek(world, read, 0));
  EXPECT(hash_of(world) == hash_at_start);
  OK(fln_world_seek(world, read, steps));
  OK(fln_replay_info(read, &info, sizeof info));
  EXPECT(hash_of(world) == hash && info.first_step == 0 && info.last_step == steps && !info.has_mismatch);
  OK(fln_replay_destroy(recorded) | fln_replay_destroy(read));
}

static void wall(void) {
  FlnColliderId floor;
  FlnWorld world = floored(&floor);
  FlnFracture slab = box_in(1, 1, 0.05f, 24);
  FlnObjectDef def = fln_object_def();
  FlnStructureDef structure = fln_structure_def();
  FlnObjectId wall;
  uint64_t hash_at_start = hash_of(world);
  OK(fln_world_start_recording(world));
  structure.chips = false;
  def.fracture = slab, def.structure = &structure, def.transform = at(3, 0, 0);
  OK(fln_world_add_object(world, &def, &wall));
  EXPECT(is_near(cast(world, (FlnVec3){3, 1.2f, 2}, AHEAD).distance, 1.95));

  FlnBlowDef blow = fln_blow_def();
  uint32_t loosened, standing[24];
  blow.speed = (FlnSpan){9, 9};
  OK(fln_world_hit(world, (FlnVec3){3, 1.2f, 0.05f}, AHEAD, &blow, &loosened));
  run(world, 1);
  FlnEvent loss = event_of(world, FLN_EVENT_LOOSENED);
  FlnRemains remains;
  OK(fln_world_remains(world, wall, &remains, sizeof remains, standing, 24));
  EXPECT(loosened > 0 && loss.object == wall && loss.loosened == loosened && remains.count == 24 - loosened);
  double volume = 0;
  for (uint32_t index = 0; index < remains.count; index++) {
    FlnPiece piece;
    OK(fln_fracture_piece(slab, standing[index], &piece, sizeof piece));
    volume += piece.volume;
  }
  EXPECT(remains.share > 0.5 && is_near(remains.share, volume / 0.4) && is_near(loss.standing, remains.share));
  FlnMesh stands;
  size_t count;
  OK(fln_mesh_create_remains(world, wall, &stands));
  OK(fln_mesh_triangles(stands, 0, NULL, sizeof(FlnTriangle), 0, &count));
  EXPECT(is_near(volume_of(stands, 0, count), volume));
  run(world, 10);
  EXPECT(cast(world, (FlnVec3){3, 1.2f, 2}, AHEAD).found.collider == 0);

  check_replay(world, hash_at_start);
  OK(fln_world_remove_object(world, wall));
  FAILS(fln_world_remains(world, wall, &remains, sizeof remains, NULL, 0), FLN_ERROR_STALE, "gone");
  OK(fln_world_destroy(world) | fln_fracture_destroy(slab) | fln_mesh_destroy(stands));
}

static void salvage(void) {
  FlnColliderId floor;
  FlnWorld world = floored(&floor);
  FlnFracture block = box_in(0.1f, 0.1f, 0.1f, 1);
  FlnObjectDef def = fln_object_def();
  FlnShatterDef drop = limp();
  FlnObjectId id;
  FlnObject object;
  FlnLaunchId launch;
  size_t count;
  drop.collectable = true;
  def.fracture = block, def.shatter = &drop, def.fuse = 5, def.tag = 3;
  OK(fln_world_add_object(world, &def, &id));
  OK(fln_world_move_object(world, id, at(0, 0, 1)));
  OK(fln_world_objects(world, &object, sizeof object, 1, &count));
  EXPECT(count == 1 && object.id == id && object.tag == 3 && object.fuse == 5 && object.transform.translation.z == 1);
  OK(fln_world_explode(world, id, NULL, &launch));
  run(world, 1);
  EXPECT(event_of(world, FLN_EVENT_EXPLODED).object == id && event_of(world, FLN_EVENT_EXPLODED).launch == launch);

  FlnRobotDef cleaner = fln_robot_def();
  FlnRobotId robot_id;
  FlnRobot robot;
  OK(fln_world_add_robot(world, &cleaner, &robot_id));
  for (int step = 0; step < 200 && event_of(world, FLN_EVENT_COLLECTED).robot != robot_id; step++) run(world, 1);
  OK(fln_world_robots(world, &robot, sizeof robot, 1, &count));
  EXPECT(event_of(world, FLN_EVENT_COLLECTED).robot == robot_id && robot.collected == 1);
  EXPECT(robot.transform.translation.z > 0.3);
  OK(fln_world_remove_robot(world, robot_id));
  FAILS(fln_world_remove_robot(world, robot_id), FLN_ERROR_STALE, "robot");
  OK(fln_world_destroy(world) | fln_fracture_destroy(block));
}

// The first frame of the flame that was recorded from the game.
static void classic(void) {
  FlnWorld world;
  FlnWorldDef settings = fln_world_def();
  FlnClassicLaunchDef def = fln_classic_launch_def();
  FlnFlightId id;
  settings.classic = true;
  OK(fln_world_create(&settings, &world));
  OK(fln_effect_load("flame", &def.art));
  def.flags = 0x8030b, def.speed = 70, def.life_ms = 1500, def.half_size[0] = def.half_size[1] = 750;
  memcpy(def.position, (int32_t[]){25448, -3687, -8423}, sizeof def.position);
  memcpy(def.direction, (int32_t[]){2118, -446, 3485}, sizeof def.direction);
  OK(fln_world_launch_classic(world, &def, &id));
  OK(fln_world_step_ticks(world, 20));
  FlnFlight flame = first_flight(world);
  EXPECT(flame.id == id && flame.position.x == 25571 && flame.position.y == -3714 && flame.position.z == -8220);
  OK(fln_world_destroy(world) | fln_effect_destroy(def.art));
}

static void warnings(void) {
  FlnMesh mesh;
  OK(fln_mesh_load("unpainted.obj", &mesh));
  EXPECT(strstr(fln_warnings(), "lost.mtl") != NULL);
  OK(fln_mesh_destroy(mesh));
  OK(fln_mesh_load("sail.gltf", &mesh));
  EXPECT(*fln_warnings() == 0);
  OK(fln_mesh_destroy(mesh));
}

int main(void) {
  debris();
  geometry();
  wall();
  salvage();
  classic();
  warnings();
}
