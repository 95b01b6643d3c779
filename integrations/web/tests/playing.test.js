// The mouse, the keyboard, fingers and downloads.

import assert from "node:assert/strict";
import { CUBE, GATE, GREEN } from "./samples.js";
import { file, PHONE, runNatively, visit } from "./visit.js";

/** @param {Buffer} glb */
function countPieces(glb) {
  /** @type {{ nodes: { name?: string }[] }} */
  const { nodes } = JSON.parse(glb.toString("utf8", 20, 20 + glb.readUInt32LE(12)));
  return nodes.filter((node) => node.name?.startsWith("piece.")).length;
}

visit("green has the native hash, through a rewind and a visit to the reconstruction", async (user) => {
  await user.choose("green");
  await user.rewind("green");
  await user.step(90);
  await user.page.click("#reconstruct");
  await user.shows("title", "reconstruction at step 90,");
  assert.ok((await user.share(GREEN)) < 0.05);
  await user.page.keyboard.press("r");
  await user.page.locator("#bar").fill("0.5");
  await user.shows("title", "paused at step 45,");
  await user.step(75);
  await user.shows("title", runNatively("green", "--seconds", "2").hash);
  assert.ok((await user.share(GREEN)) > 0.3);

  const before = await user.flights();
  await user.click(0.52, 0.45);
  await user.shows("title", "paused at step 121,");
  assert.ok((await user.flights()) >= before + 60, "a click explodes a shape");
  await user.step(20);
  await user.page.mouse.move(0, 0);
  await user.shoot("web");
  assert.equal((await user.download(() => user.canvas.press("p"))).bytes.toString("latin1", 1, 4), "PNG");
});

visit("the page opens on the dungeon, which has the native hash", async (user) => {
  await user.rewind("dungeon");
  await user.step(15);
  await user.shows("title", runNatively("dungeon", "--seconds", "0.25").hash);
  await user.shoot("dungeon");
});

visit("the whole rounds of green and the toybox have the native hash", async (user) => {
  for (const name of ["green", "toybox"]) {
    await user.choose(name);
    await user.rewind(name);
    await user.download("#glb");
    const { steps, hash } = runNatively(name);
    await user.shows("notices", `${name}-baked.glb: ${steps} steps, hash ${hash}`);
  }
});

visit("a model is smashed, and downloaded under a name of its own as the command line would bake it", async (user) => {
  await user.drop(await file("<i>box & co.obj", CUBE));
  await user.rewind("<i>box & co");
  assert.equal(await user.page.locator("i").count(), 0);
  await user.click(0.5, 0.5);
  await user.shows("title", "paused at step 1,");
  const pieces = await user.flights();
  const scene = await file("box.toml", await user.text());
  const baked = await user.download("#glb");
  await user.shows("notices", runNatively(scene).hash);
  assert.ok(pieces > 5 && countPieces(baked.bytes) >= pieces);
  assert.match(baked.name, /co-baked\.glb$/);

  const gif = (await user.download("#gif")).bytes;
  assert.deepEqual([gif.toString("latin1", 0, 6), gif.readUInt16LE(6), gif.readUInt16LE(8)], ["GIF89a", 480, 300]);
  assert.ok(gif.length > 100_000, "it moves");
});

visit("a download has the smash wherever an edit puts the model, or says that it has none", async (user) => {
  await user.drop(await file("gate.obj", GATE));
  await user.rewind("gate");
  assert.ok(countPieces((await user.download("#glb")).bytes) > 1, "a shot at it");
  const text = (await user.text()).replace(/^structure = .*/m, "explosive = true");
  for (const keys of ["at = [2, 0, 0]", "at = [-90, 4, 70]\nturn = 70\nscale = 0.5"]) {
    await user.edit(text.replace("explosive", `${keys}\nexplosive`));
    assert.ok(countPieces((await user.download("#glb")).bytes) > 1, keys);
    await user.shows("notices", "hash");
    assert.equal(await user.page.locator(".warning").count(), 0);
  }
  await user.edit(text.replace("explosive = true", ""));
  await user.download("#gif");
  await user.shows("notices", "nothing breaks");
});

visit("a full world is announced, in play and in a download", async (user) => {
  await user.drop(await file("box.obj", CUBE));
  await user.rewind("box");
  const text = await user.text();
  await user.edit(text.replace(/# pieces = \d+/, "pieces = 100000").replace('"auto"', '"fan"'));
  await user.shows("notices", /100000.*16384.*capacity/);
  await user.edit(`${text}\n[[trigger]]\neffects = "explosion"\n`.replace("[world]", "[world]\ncapacity = 10"));
  await user.step(2);
  await user.shows("notices", "box.toml: the world is full");
  await user.download("#glb");
  await user.shows("notices", "box-baked.glb: the world is full");
});

visit("a drag ends with its button, in whatever order two are let go", async (user) => {
  await user.choose("green");
  await user.rewind("green");
  const [{ mouse }, { x, y }] = [user.page, await user.spot(0.5, 0.2)];
  for (const [first, second] of /** @type {const} */ ([
    ["left", "right"],
    ["right", "left"],
    ["middle", "left"],
  ])) {
    const start = await user.fact("eye");
    await mouse.move(x, y);
    await mouse.down({ button: first });
    await mouse.move(x + 30, y);
    await mouse.down({ button: second });
    await mouse.up({ button: first });
    await mouse.up({ button: second });
    const eye = await user.fact("eye");
    await mouse.move(x + 90, y + 20);
    assert.ok(eye !== start && eye === (await user.fact("eye")), `${first}, then ${second}`);
  }
});

visit(
  "on a phone every button fits a thumb, a pinch zooms, and two thumbs drive as the arrows do",
  async (user) => {
    const { page } = user;
    const session = await page.context().newCDPSession(page);
    /** @param {"touchStart" | "touchMove" | "touchEnd"} type @param {{ x: number, y: number }[]} points */
    const touch = (type, ...points) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map((point, id) => ({ ...point, id })) });
    await user.choose("green");
    await user.rewind("green");
    await user.step(120);
    await user.shoot("web-phone");
    const depth = async () => Number((await user.fact("eye")).split(",")[2]);
    const [far, flights] = [await depth(), await user.flights()];
    await touch("touchStart", await user.spot(0.45, 0.45), await user.spot(0.55, 0.45));
    await touch("touchMove", await user.spot(0.4, 0.45), await user.spot(0.6, 0.45));
    await touch("touchEnd");
    assert.ok(Math.abs((await depth()) / far - 0.5) < 0.05, "twice as far apart is twice as near");
    assert.equal(await user.flights(), flights, "a pinch clicks nothing");

    await user.choose("race");
    /** @param {() => Promise<unknown>} hold */
    const drive = async (hold) => {
      await user.rewind("race");
      await hold();
      await user.step(230);
      return page.textContent("#title");
    };
    const parked = await drive(async () => {});
    const byKeys = await drive(() => Promise.all(["ArrowUp", "ArrowLeft"].map((key) => page.keyboard.down(key))));
    await Promise.all(["ArrowUp", "ArrowLeft"].map((key) => page.keyboard.up(key)));
    const thumbs = await Promise.all(
      ["Forward", "Left"].map((name) => page.getByLabel(name, { exact: true }).boundingBox()),
    );
    const points = thumbs.flatMap((box) => (box ? { x: box.x + box.width / 2, y: box.y + box.height / 2 } : []));
    assert.equal(await drive(() => touch("touchStart", ...points)), byKeys);
    assert.notEqual(byKeys, parked);
    await user.shoot("phone-race");
    await touch("touchEnd");
    assert.equal(await drive(async () => {}), parked, "the thumbs have let go");

    for (const control of await page.locator("button:visible, select, #bar").all()) {
      const box = await control.boundingBox();
      assert.ok(box && box.height >= 44 && box.width >= 44 && box.x + box.width <= 390, await control.innerText());
    }
  },
  PHONE,
);
