// The scene that every host plays, drawn from instances as it goes. It prints the hash.
#include "expect.h"

enum { MOST_INSTANCES = 64, MOST_PIECES = 512 };

// What a renderer would have on the GPU.
static struct {
  bool is_there;
  FlnTransform joints[MOST_PIECES];
} nodes[MOST_INSTANCES];

static FlnTransform at(float x, float y, float z) {
  return fln_transform((FlnVec3){x, y, z}, (FlnQuat){0, 0, 0, 1}, (FlnVec3){1, 1, 1});
}

static FlnFracture cut_box(FlnVec3 size, const char *made_of, uint32_t pieces) {
  static const uint32_t indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                     2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
  FlnVec3 corners[8];
  for (int i = 0; i < 8; i++)
    corners[i] = (FlnVec3){size.x * (i & 1 ? .5f : -.5f), size.y * (i & 2 ? .5f : -.5f), size.z * (i & 4 ? .5f : -.5f)};
  FlnMesh mesh;
  FlnFracture fracture;
  FlnMeshDef def = fln_mesh_def();
  FlnMaterialDef material = fln_material_def();
  FlnCutDef cut = fln_cut_def();
  material.tag = 1;
  def.vertex_count = 8, def.positions = &corners->x, def.indices = indices, def.index_count = 36;
  def.materials = &material, def.material_count = 1;
  cut.made_of = made_of;
  if (pieces) cut.pieces = pieces;
  OK(fln_mesh_create(&def, &mesh));
  OK(fln_fracture_create(mesh, &cut, &fracture));
  OK(fln_mesh_destroy(mesh));
  return fracture;
}

static uint32_t follow(FlnInstancer instancer, FlnWorld world, FlnFrame effects) {
  FlnChanges changes;
  OK(fln_instancer_update(instancer, world, 1, effects, &changes, sizeof changes));
  for (uint32_t i = 0; i < changes.removed_count; i++) nodes[changes.removed[i]].is_there = false;
  for (uint32_t i = 0; i < changes.changed_count; i++) {
    FlnInstance it;
    uint32_t id = changes.changed[i];
    OK(fln_instancer_instance(instancer, id, &it, sizeof it));
    EXPECT(id < MOST_INSTANCES && it.transform_count <= MOST_PIECES && it.is_new != nodes[id].is_there);
    nodes[id].is_there = true;
    for (uint32_t j = 0; j < it.moved_count; j++) nodes[id].joints[it.moved[j]] = it.transforms[it.moved[j]];
  }
  return changes.changed_count;
}

// The sum of the heights of the corners of every triangle that has the host's material.
static double skinned_heights(FlnInstancer instancer) {
  double sum = 0;
  for (uint32_t id = 0; id < MOST_INSTANCES; id++) {
    FlnInstance it;
    FlnBatch batch;
    if (!nodes[id].is_there) continue;
    OK(fln_instancer_instance(instancer, id, &it, sizeof it));
    for (uint32_t b = 0; b < it.batch_count; b++) {
      OK(fln_instancer_batch(instancer, id, b, &batch, sizeof batch));
      for (uint32_t i = 0; batch.tag == 1 && i < batch.index_count; i++) {
        uint32_t vertex = it.indices[batch.first_index + i];
        FlnVec3 p = it.vertices[vertex].position;
        FlnTransform t = nodes[id].joints[it.joints[vertex]];
        if (t.x_axis.y == 0 && t.y_axis.y == 0 && t.z_axis.y == 0) continue;
        sum += t.x_axis.y * p.x + t.y_axis.y * p.y + t.z_axis.y * p.z + t.translation.y;
      }
    }
    FAILS(fln_instancer_batch(instancer, id, it.batch_count, &batch, sizeof batch), FLN_ERROR_INVALID, "not exist");
  }
  return sum;
}

static double plain_heights(FlnWorld world, FlnFrame frame) {
  double sum = 0;
  FlnCameraDef camera = fln_camera_def();
  FlnBuffers buffers;
  FlnBatch batch;
  OK(fln_world_draw(world, 1, frame));
  OK(fln_frame_build(frame, &camera, &buffers, sizeof buffers));
  for (uint32_t b = 0; b < buffers.batch_count; b++) {
    OK(fln_frame_batch(frame, b, &batch, sizeof batch));
    for (uint32_t i = 0; batch.tag == 1 && i < batch.index_count; i++)
      sum += buffers.vertices[buffers.indices[batch.first_index + i]].position.y;
  }
  return sum;
}

int main(void) {
  FlnWorld world;
  FlnInstancer instancer;
  FlnFrame frame;
  FlnEffect explosion;
  FlnColliderId floor;
  FlnObjectId object;
  FlnLaunchId launch;
  uint32_t loosened;
  FlnWorldDef settings = fln_world_def();
  FlnColliderDef ground = fln_collider_def();
  FlnStructureDef structure = fln_structure_def();
  FlnObjectDef wall = fln_object_def();
  FlnShatterDef shatter = fln_shatter_def();
  FlnBlowDef blow = fln_blow_def();
  FlnEmitDef emit = fln_emit_def();
  FlnFracture block = cut_box((FlnVec3){1, 1, 1}, "stone", 24);
  wall.fracture = cut_box((FlnVec3){3, 2, 0.25f}, "brick", 0), wall.structure = &structure, wall.transform = at(0, 1, -2);
  shatter.transform = at(0, 0.5f, 1), shatter.struck = (FlnVec3){0, 0.5f, 1.5f}, shatter.has_struck = true;
  emit.transform = at(0, 0.25f, 0);
  OK(fln_world_create(&settings, &world));
  OK(fln_instancer_create(&instancer));
  OK(fln_frame_create(&frame));
  OK(fln_effect_load("explosion", &explosion));
  OK(fln_world_add_collider(world, &ground, &floor));
  OK(fln_world_add_object(world, &wall, &object));

  for (int step = 0; step < 180; step++) {
    if (step == 10) OK(fln_world_shatter(world, block, &shatter, &launch));
    if (step == 40) OK(fln_world_hit(world, (FlnVec3){0.5f, 1.25f, -1.875f}, (FlnVec3){0, 0, -1}, &blow, &loosened));
    if (step == 70) OK(fln_world_emit(world, explosion, &emit, &launch));
    OK(fln_world_step(world));
    uint32_t changed = follow(instancer, world, frame);
    EXPECT(step == 0 || (changed == 0) == (step < 10));
  }
  double ratio = skinned_heights(instancer) / plain_heights(world, frame);
  EXPECT(ratio > 0.9999 && ratio < 1.0001);
  FlnInstance none;
  FAILS(fln_instancer_instance(instancer, 9999, &none, sizeof none), FLN_ERROR_STALE, "no instance");
  printf("%016" PRIx64 "\n", hash_of(world));

  OK(fln_effect_destroy(explosion));
  OK(fln_fracture_destroy(block));
  OK(fln_fracture_destroy(wall.fracture));
  OK(fln_frame_destroy(frame));
  OK(fln_instancer_destroy(instancer));
  OK(fln_world_destroy(world));
}
