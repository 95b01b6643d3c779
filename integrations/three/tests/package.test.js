// The packed package, in the fresh Vite project that `check` has installed it in.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const { PROJECT: root, CHROMIUM: executablePath, SHOTS } = process.env;
const { resolve } = createRequire(join(root, "package.json"));
const vite = await import(resolve("vite"));
const local = { host: "127.0.0.1", port: 0 };
const settings = { root, logLevel: "error", server: local, preview: local };
const args = [
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--enable-unsafe-swiftshader",
];
const browser = await chromium.launch({ executablePath, args });
const development = await (await vite.createServer(settings)).listen();
after(() => Promise.all([browser.close(), development.close()]));

async function visit(url, act) {
  const [page, faults] = [await browser.newPage({ viewport: { width: 800, height: 450 } }), []];
  page.setDefaultTimeout(180_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (it) => (it.type() === "error" || it.text().includes("THREE")) && faults.push(it.text()));
  try {
    await page.goto(url);
    return await act(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

const run = (name) =>
  visit(`${development.resolvedUrls.local[0]}blank.html`, (page) =>
    page.evaluate(async (name) => (await import("/page.js"))[name](), name),
  );

test("pieces are drawn where the object was, in its materials", async () => {
  assert.deepEqual(await run("materials"), [false, [0, -0.5, 2, 0.5], [0.5, 0.5, 1.5, 1.5]]);
});

test("pieces move, and show their inside material", async () => {
  assert.deepEqual(await run("motion"), [[1.5, -0.5, 2.5, 0.5], true]);
});

test("a skinned mesh breaks in its pose", async () => {
  assert.deepEqual(await run("skin"), [-1.5, 0, 1.5, 3]);
});

test("breaks share their geometry, and what is asleep is not uploaded", async () => {
  assert.deepEqual(await run("sleep"), { resting: 60, made: 2, calls: 6, isUntouched: true, heard: true });
});

test("a restore mends a wall and repeats no event", async () => {
  const { rounds, log, isMended } = await run("rollback");
  const [{ hits, isSolid, edges, standing }] = rounds;
  assert.deepEqual(rounds[0], rounds[1]);
  assert.ok(hits > 0 && !isSolid && standing > 0.8 && standing < 1 && isMended);
  assert.deepEqual(
    [edges, log],
    [
      [-2, 0, 2, 2],
      ["holed", "whole", "holed", "whole"],
    ],
  );
});

test("an effect is fetched with its picture, and drawn at its object", async () => {
  assert.deepEqual(await run("effects"), [2, 0, 9]);
});

test("a mistake is named, and changes nothing", async () => {
  const [messages, isUnchanged] = await run("refusals");
  const causes = [/did you mean `pieces`/, /did you mean `stone`/, /no visible mesh/, /is NaN/, /missing\.toml/];
  for (const [index, cause] of causes.entries()) assert.match(messages[index], cause);
  assert.ok(isUnchanged && messages.every((message) => message.startsWith("FlindersError")));
});

test("the scene that every host plays has the same hash", async () => {
  assert.equal(await run("scene"), readFileSync("../scene.hash", "utf8").trim());
});

test("the core runs in Node.js", async () => {
  const { World, at } = await import(resolve("flinders-three/core"));
  const world = await World.create({}, readFileSync(resolve("flinders-three/flinders.wasm")));
  const positions = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1);
  const parts = [{ positions, indices: Uint32Array.of(0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3) }];
  const pieces = world.pieces(world.addBreakable({ parts }, at([0, 0, 0]), { pieces: 6 }));
  assert.ok(pieces.length === 6 && Math.abs(pieces.reduce((sum, { volume }) => sum + volume, 0) - 1 / 6) < 1e-3);
});

test("the example, built for production, breaks what is clicked", async (context) => {
  await vite.build(settings);
  const server = await vite.preview(settings);
  context.after(() => server.close());
  await visit(server.resolvedUrls.local[0], async (page) => {
    const status = async () => JSON.parse(await page.locator("body[data-status]").getAttribute("data-status"));
    const shoot = async (name, x, y, button, more) => {
      const before = await status();
      await page.mouse.click(x, y, { button });
      const passes = ([name, least]) => JSON.parse(document.body.dataset.status)[name] > least;
      await page.waitForFunction(passes, ["flights", before.flights + 5]);
      await page.waitForFunction(passes, ["steps", before.steps + more]);
      if (SHOTS) await page.screenshot({ path: join(SHOTS, `${name}.png`) });
    };
    await shoot("crate", 160, 270, "left", 150);
    await shoot("vase", 650, 310, "left", 150);
    await shoot("wall", 340, 190, "left", 150);
    await shoot("explosion", 470, 220, "right", 12);
  });
});
