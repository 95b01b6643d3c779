// The editor, and what the browser keeps.

import assert from "node:assert/strict";
import { CUBE, stars } from "./samples.js";
import { file, User, visit } from "./visit.js";

/** The text of the line that is marked. @param {User} user */
const marked = (user) => user.page.locator(".cm-line:has(.cm-lintRange-error, .cm-lintPoint-error)").textContent();

visit("a mistake is marked on its line, and its own file's last good version plays", async (user) => {
  await user.choose("flame");
  await user.rewind("flame");
  await user.edit(stars(77));
  await user.write(stars('"<b>many</b>"'));
  await user.shows("problem", /flame\.toml:6:[\s\S]*<b>many<\/b>/);
  assert.equal(await marked(user), 'count = "<b>many</b>"');
  await user.page.locator(".cm-lineNumbers", { hasText: "1234567" }).waitFor();
  await user.step(20);
  await user.shoot("mistake");

  await user.choose("toybox");
  await user.shows("title", "toybox");
  assert.equal(await user.page.locator(".cm-lintRange-error").count(), 0);
  for (const comeBack of [() => user.choose("flame"), () => user.arrive()]) {
    await comeBack();
    await user.rewind("flame");
    await user.step(1);
    assert.deepEqual([await user.flights(), await marked(user)], [77, 'count = "<b>many</b>"']);
  }

  await user.write('version = 1\n[world]\nrules = "classic"\n[[trigger]]\neffects = "mine"\n[[effect.mine.layer]]\n');
  await user.shows("problem", "classic rules");
  assert.equal(await marked(user), 'effects = "mine"', "though the world, which found it, knows no lines");
});

visit("a file that has never been good plays nothing until it is mended", async (user) => {
  await user.drop(await file("new.toml", stars("many")));
  await user.shows("curtain", "new.toml has nothing to play");
  assert.ok(await user.page.isDisabled("#gif"));
  await user.write(stars(5));
  await user.rewind("new");
  await user.step(1);
  assert.equal(await user.flights(), 5);
});

visit("each file has its own undo, which takes back a reset too", async (user) => {
  await user.choose("sparks");
  const sparks = await user.text();
  await user.choose("splat");
  const splat = await user.text();
  await user.write("");
  await user.choose("sparks");
  await user.editor.press("Control+z");
  assert.equal(await user.text(), sparks);
  await user.choose("splat");
  await user.editor.press("Control+z");
  assert.equal(await user.text(), splat);

  await user.edit(stars(3));
  await user.page.click("#reset");
  assert.equal(await user.text(), splat);
  await user.editor.press("Control+z");
  assert.equal(await user.text(), stars(3));
});

visit("an edited preset is the one that scenes fire, and files that came earlier can be named", async (user) => {
  await user.choose("explosion");
  await user.edit(stars(7));
  await user.drop(await file("box.obj", CUBE));
  await user.shows("title", "box");
  await user.drop(await file("mine.toml", stars(100)));
  await user.shows("title", "mine");
  for (const name of ["toybox", "box.obj"]) {
    await user.choose(name);
    await user.edit('version = 1\nlevel = { model = "box.obj" }\ntrigger = { effects = ["explosion", "mine.toml"] }');
    await user.step(1);
    assert.equal(await user.flights(), 107);
  }
  await user.text();
  await user.shows("notices", "your edited explosion");
});

visit("edits and files are there after a reload and in another tab, until reset or removed", async (user) => {
  await user.drop(await file("box.obj", CUBE));
  await user.rewind("box");
  const edited = `# mine\n${await user.text()}`;
  await user.write(edited);
  await user.choose("debris");
  const stock = await user.text();
  await user.write(stars(9));
  await user.page.reload();
  await user.rewind("debris");
  assert.deepEqual([await user.text(), await user.listed()], [stars(9), ["box.obj •"]]);

  const other = new User(await user.page.context().newPage());
  await other.arrive();
  await other.rewind("debris");
  await other.page.click("#reset");
  await user.page.locator("#reset:disabled").waitFor();
  await other.page.close();
  await user.arrive();
  assert.equal(await user.text(), stock);
  await user.choose("box.obj");
  assert.equal(await user.text(), edited);

  user.page.once("dialog", (dialog) => dialog.accept());
  await user.page.click("#remove");
  await user.shows("title", "dungeon");
  await user.arrive();
  assert.deepEqual(await user.listed(), []);
});

visit("a file that stopped the page is not started at the next visit", async (user) => {
  await user.choose("sparks");
  await user.page.evaluate(() => localStorage.setItem("flinders-starting", "built-in/sparks.toml"));
  await user.arrive();
  await user.shows("notices", "sparks stopped the page");
  await user.write(stars(4));
  await user.rewind("sparks");
});
