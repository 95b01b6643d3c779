// Files that are opened or dropped.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { BLUE, CUBE, GATE, gltfAndBuffer, paintedCube, picture, RED, stars } from "./samples.js";
import { file, PHONE, visit } from "./visit.js";

visit("a model replaces no edit and no preset", async (user) => {
  await user.choose("debris");
  const preset = await user.text();
  const model = await file("debris.obj", CUBE);
  await user.drop(model);
  await user.shows("choice", "debris.obj");
  const edited = `# mine\n${await user.text()}`;
  await user.write(edited);
  await user.open(model);
  await user.shows("notices", "keeps your edits");
  assert.equal(await user.text(), edited);

  await user.drop(await file("newer/debris.obj", GATE), await file("newer/debris.toml", stars(2)));
  await user.shows("notices", "The list now has");
  assert.deepEqual(await user.listed(), ["debris.obj •", "debris.toml", "debris-2.obj"]);
  for (const [name, text] of Object.entries({ debris: preset, "debris.obj": edited, "debris.toml": stars(2) })) {
    await user.choose(name);
    assert.equal(await user.text(), text);
  }
});

visit("each model keeps its own files, however they came", async (user) => {
  const [truck, brick, late] = await Promise.all([
    paintedCube("truck", RED),
    paintedCube("brick", BLUE),
    paintedCube("late", BLUE),
  ]);
  const colours = async () => [(await user.share(RED)) > 0.01, (await user.share(BLUE)) > 0.01];
  await user.open(...truck);
  await user.shows("title", "truck");
  await user.open(...brick);
  await user.shows("title", "brick");
  await user.open(late[0], late[1]);
  await user.shows("notices", '"colormap.tga" was not found');
  assert.deepEqual(await colours(), [false, false]);
  await user.open(late[2]);
  await user.shows("notices", "late.obj now uses colormap.tga");
  assert.deepEqual(await colours(), [false, true]);

  await user.arrive();
  await user.choose("truck.obj");
  assert.deepEqual(await colours(), [true, false]);
  await user.choose("green");
  await user.edit('version = 1\nobject = [{ model = "truck.obj" }, { model = "brick.obj", at = [2, 0, 0] }]');
  assert.deepEqual(await colours(), [true, true]);
});

visit("every model of a drop is listed, and a missing buffer may come after its model", async (user) => {
  const [[van], [bus]] = await Promise.all([paintedCube("van", RED), paintedCube("bus", BLUE)]);
  await user.drop(dirname(van), dirname(bus));
  await user.shows("notices", "The list now has bus.obj and van.obj");
  assert.ok((await user.share(BLUE)) > 0.01);
  await user.choose("van.obj");
  assert.ok((await user.share(RED)) > 0.01);

  const [gltf, buffer] = await gltfAndBuffer();
  await user.drop(gltf);
  await user.shows("notices", '"sail.bin" was not found');
  await user.drop(buffer);
  await user.shows("title", "sail");
  assert.deepEqual(await user.listed(), ["bus.obj", "van.obj", "sail.gltf"]);
});

visit("a sprite can be named before or after it comes", async (user) => {
  const effect = (/** @type {string} */ sprite) => `version = 1\n[[layer]]\nsprite = "${sprite}"\nsize = 2\nlife = 2`;
  await user.choose("sparks");
  await user.drop(await file("red.tga", picture(RED)));
  await user.shows("loose", "red.tga");
  await user.edit(effect("red.tga"));
  await user.step(10);
  assert.ok((await user.share(RED)) > 0.01);
  await user.write(effect("blue.tga"));
  await user.shows("problem", "was not found");
  await user.drop(await file("blue.tga", picture(BLUE)));
  await user.shows("notices", "sparks now uses blue.tga");
  await user.rewind("sparks");
  await user.step(10);
  assert.ok((await user.share(BLUE)) > 0.01);

  const sheet = { frames: [{ frame: { x: 0, y: 0, w: 1, h: 1 }, duration: 100 }], meta: { image: "atlas.tga" } };
  await user.drop(await file("sheet.json", JSON.stringify(sheet)));
  await user.shows("notices", '"atlas.tga" was not found');
  await user.drop(await file("atlas.tga", picture(RED)));
  await user.shows("notices", "Added sheet.json and atlas.tga");
});

visit(
  "each file gets its own answer, in view, and the round goes on",
  async (user) => {
    const glb = await readFile("../../crates/flinders-assets/tests/data/plate-meshopt.glb");
    await user.choose("green");
    await user.rewind("green");
    await user.step(5);
    const cases = /** @type {const} */ ([
      ["cut.glb", glb.subarray(0, glb.length / 2), /^cut\.glb: [\s\S]*\.gltf.*\.toml.*\.csv.*\.png/],
      ["spark.tga", picture(RED), /^Added spark\.tga/],
      ["notes.txt", "Buy milk", /^notes\.txt: [\s\S]*\.gltf.*\.toml.*\.csv.*\.png/],
      ["bad.png", "no picture", /^bad\.png: /],
      ["car.fbx", "Kaydara", /^car\.fbx: .*cannot use/],
    ]);
    for (const [name, contents, answer] of cases) {
      await user.open(await file(name, contents));
      await user.shows("notices", answer);
      const [box, ...others] = await Promise.all(
        (await user.page.locator("#notices div").all()).map((one) => one.boundingBox()),
      );
      assert.ok(box && others.length === 0 && box.y >= 0 && box.y + box.height <= PHONE.viewport.height, name);
      await user.shows("title", "green - paused at step 5,");
    }
    await user.shoot("phone-refusal");
  },
  PHONE,
);
