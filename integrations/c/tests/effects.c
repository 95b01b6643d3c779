// Decals, ribbons and lights reach a frame, and a running effect can be steered.
#include "expect.h"

static const char LASER[] =
    "version = 1\n"
    "ribbon = { kind = 'beam' }\n"
    "decal = { seek = 'below', reach = 2, size = 0.25 }\n"
    "layer = { life = 9, local = true, light = 3 }\n";

static bool is_near(float found, float wanted) { return found > wanted - 0.01f && found < wanted + 0.01f; }

static FlnWorldInfo info_of(FlnWorld world) {
  FlnWorldInfo info;
  OK(fln_world_info(world, &info, sizeof info));
  return info;
}

static void check_frame(FlnWorld world) {
  FlnFrame frame;
  FlnBuffers buffers;
  FlnBatch decals, beam;
  FlnCameraDef camera = fln_camera_def();
  camera.eye = (FlnVec3){0, 3, 6};
  OK(fln_frame_create(&frame));
  OK(fln_world_draw(world, 1, frame));
  OK(fln_frame_build(frame, &camera, &buffers, sizeof buffers));
  OK(fln_frame_batch(frame, 0, &decals, sizeof decals) | fln_frame_batch(frame, 1, &beam, sizeof beam));
  EXPECT(decals.is_decals && !decals.unlit && is_near(buffers.vertices[0].position.y, 0.5f));
  EXPECT(!beam.is_decals && beam.unlit && is_near(buffers.vertices[buffers.vertex_count - 1].position.x, 7));

  FlnLight light;
  size_t count;
  OK(fln_frame_lights(frame, &light, sizeof light, 1, &count));
  EXPECT(count == 1 && light.tag == 9 && light.position.y == 1 && light.range == 6 && light.colour[1] == 0.5f);
  OK(fln_frame_destroy(frame));
}

int main(void) {
  FlnWorld world;
  FlnWorldDef settings = fln_world_def();
  EXPECT(settings.most_decals == 1024 && settings.most_ribbons == 4096);
  OK(fln_world_create(&settings, &world));
  FlnColliderId box;
  FlnColliderDef solid = fln_collider_def();
  solid.shape = FLN_SHAPE_BOX;
  OK(fln_world_add_collider(world, &solid, &box));

  FlnEffect effect;
  FlnLaunchId laser, broken, rider;
  FlnEmitDef emit = fln_emit_def();
  emit.transform.translation.y = 1;
  emit.tag = 9;
  OK(fln_effect_parse(LASER, "laser.toml", &effect));
  OK(fln_world_emit(world, effect, &emit, &laser));
  FlnTuning tuning = fln_tuning();
  tuning.size = 2;
  tuning.colour[1] = 0.5f;
  OK(fln_world_tune_emitter(world, laser, &tuning));
  OK(fln_world_aim_emitter(world, laser, (FlnVec3){7, 1, 0}));
  OK(fln_world_step(world));
  check_frame(world);
  tuning.rate = -1;
  FAILS(fln_world_tune_emitter(world, laser, &tuning), FLN_ERROR_INVALID, "rate");

  bool is_following;
  OK(fln_world_stop(world, laser));
  OK(fln_world_is_following(world, laser, &is_following));
  EXPECT(is_following);

  // The box stands for a cube, which takes the decal along as it breaks.
  float corners[8][3];
  for (int i = 0; i < 24; i++) corners[i / 3][i % 3] = (float)(i / 3 >> i % 3 & 1) - 0.5f;
  static const uint32_t faces[] = {0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
  static const uint32_t sizes[] = {4, 4, 4, 4, 4, 4};
  FlnMesh cube;
  FlnMeshDef arrays = fln_mesh_def();
  arrays.positions = corners[0];
  arrays.vertex_count = 8;
  arrays.indices = faces;
  arrays.index_count = 24;
  arrays.face_sizes = sizes;
  arrays.face_count = 6;
  FlnFracture pieces;
  FlnCutDef cut = fln_cut_def();
  FlnShatterDef blow = fln_shatter_def();
  OK(fln_mesh_create(&arrays, &cube));
  OK(fln_fracture_create(cube, &cut, &pieces));
  OK(fln_world_shatter(world, pieces, &blow, &broken));
  OK(fln_world_pass_decals(world, box, broken));
  OK(fln_world_remove_collider(world, box));
  OK(fln_world_step(world));
  EXPECT(info_of(world).decal_count == 1 && info_of(world).ribbon_count == 0);

  FlnFlight flights[2];
  size_t count;
  OK(fln_world_flights(world, flights, sizeof *flights, 2, &count));
  emit.rides = flights[1].id;
  OK(fln_world_emit(world, effect, &emit, &rider));
  EXPECT(info_of(world).ribbon_count == 1);
  OK(fln_world_discard(world, broken));
  for (int step = 0; step < 3; step++) OK(fln_world_step(world));
  EXPECT(info_of(world).decal_count == 0 && info_of(world).ribbon_count == 0);
  OK(fln_world_destroy(world) | fln_effect_destroy(effect) | fln_fracture_destroy(pieces) | fln_mesh_destroy(cube));
}
