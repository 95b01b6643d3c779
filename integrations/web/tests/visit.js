// The built page, served on this machine and used in Chromium with real clicks, keys, touches and drops.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, dirname, extname, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/**
 * @import { AddressInfo } from "node:net"
 * @import { BrowserContextOptions, Page } from "playwright-core"
 */

const PATIENCE_MS = 60_000;
const TYPES = new Map([
  [".html", "text/html"],
  [".css", "text/css"],
  [".js", "text/javascript"],
]);
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const DESKTOP = { viewport: { width: 1200, height: 660 } };
export const PHONE = { viewport: { width: 390, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

/** @param {string} name */
function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run integrations/web/check`);
  return value;
}

/**
 * The summary of `flinders run`.
 * @param {string[]} args
 * @returns {{ steps: number, hash: string }}
 */
export function runNatively(...args) {
  return JSON.parse(execFileSync(setting("FLINDERS"), ["run", "--json", ...args], { encoding: "utf8" }));
}

/**
 * Writes a file for the page to be given, and gives its path.
 * @param {string} name
 * @param {string | Uint8Array} contents
 */
export async function file(name, contents) {
  const path = join(setting("SCRATCH"), name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, contents);
  return path;
}

const server = createServer(async (request, response) => {
  const name = basename(request.url ?? "") || "index.html";
  const contents = await readFile(join(setting("SITE"), name)).catch(() => undefined);
  response.writeHead(contents ? 200 : 404, { "content-type": TYPES.get(extname(name)) ?? "text/plain" });
  response.end(contents);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const home = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/`;
const browser = await chromium.launch({ executablePath: setting("CHROMIUM"), args: QUIET, timeout: PATIENCE_MS });
after(async () => {
  await browser.close();
  server.close();
});

/**
 * A test that is a first visit. It fails on any error, and on any request but one for the page's own files.
 * @param {string} name
 * @param {(user: User) => Promise<void>} act
 * @param {BrowserContextOptions} device
 */
export function visit(name, act, device = DESKTOP) {
  test(name, async () => {
    const context = await browser.newContext(device);
    context.setDefaultTimeout(PATIENCE_MS);
    /** @type {string[]} */
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => {
      const isOwn = request.method() === "GET" && /^([a-z]+\.(js|css|wasm))?$/.test(request.url().replace(home, ""));
      if (!isOwn) faults.push(`${request.method()} ${request.url()}`);
    });
    const user = new User(await context.newPage());
    try {
      await user.arrive();
      await act(user);
      assert.deepEqual(faults, []);
    } catch (error) {
      console.error(faults, await user.page.locator("#notices, #title, #problem, #curtain").allTextContents());
      throw error;
    } finally {
      await context.close();
    }
  });
}

export class User {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.canvas = page.locator("canvas");
    this.editor = page.locator(".cm-content");
  }

  async arrive() {
    await this.page.goto(home);
    await this.editor.waitFor({ state: "attached" });
  }

  /** @param {string} id @param {string | RegExp} hasText */
  shows(id, hasText) {
    return this.page.locator(`#${id}`, { hasText }).waitFor();
  }

  /** @param {string} name */
  async shoot(name) {
    if (process.env.SHOTS) await this.page.screenshot({ path: join(process.env.SHOTS, `${name}.png`) });
  }

  /** Waits until what has been done is on the screen. */
  settle() {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  /** @param {"flights" | "eye"} name */
  async fact(name) {
    await this.settle();
    return String(await this.canvas.getAttribute(`data-${name}`));
  }

  async flights() {
    return Number(await this.fact("flights"));
  }

  /** The user's own part of the list. */
  listed() {
    return this.page.locator("optgroup[label='Your files'] option").allTextContents();
  }

  /** @param {string} name */
  async choose(name) {
    const label = (await this.page.locator("option").allTextContents()).find((text) => text.replace(" •", "") === name);
    await this.page.selectOption("#choice", { label: label ?? name });
  }

  /** Pauses at the start of a new round. @param {string} name */
  async rewind(name) {
    await this.shows("title", name);
    await this.canvas.press(",");
    await this.canvas.press("n");
    await this.shows("title", "paused at step 0,");
  }

  /** @param {number} more */
  async step(more) {
    await this.settle();
    const now = Number((await this.page.textContent("#title"))?.match(/step (\d+)/)?.[1]);
    await this.canvas.focus();
    await Promise.all(Array.from({ length: more }, () => this.page.keyboard.down(".")));
    await this.page.keyboard.up(".");
    await this.shows("title", `paused at step ${now + more},`);
  }

  /** @param {number} x @param {number} y Shares of the picture's width and height. */
  async spot(x, y) {
    const box = await this.canvas.boundingBox();
    assert.ok(box);
    return { x: box.x + box.width * x, y: box.y + box.height * y };
  }

  /** @param {number} across @param {number} down */
  async click(across, down) {
    const { x, y } = await this.spot(across, down);
    await this.page.mouse.click(x, y);
  }

  /** Replaces all of the editor's text. @param {string} text */
  async write(text) {
    await this.editor.press("Control+a");
    await (text ? this.page.keyboard.insertText(text) : this.page.keyboard.press("Delete"));
  }

  /** As `write`, and waits for the new round. @param {string} text */
  async edit(text) {
    await this.canvas.press(",");
    await this.step(1);
    await this.write(text);
    await this.shows("title", "paused at step 0,");
  }

  /** The editor's text, of which the screen has only a part. */
  async text() {
    return (await this.download("#toml")).bytes.toString();
  }

  /** @param {string | (() => Promise<void>)} cause A button, or something else to do. */
  async download(cause) {
    const act = typeof cause === "string" ? () => this.page.click(cause) : cause;
    const [download] = await Promise.all([this.page.waitForEvent("download"), act()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** Drags files from the desktop on to the page. @param {string[]} files */
  async drop(...files) {
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
      await session.send("Input.dispatchDragEvent", { type, x: 200, y: 250, data });
    }
    await session.detach();
  }

  /** With the Open files button. @param {string[]} files */
  async open(...files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.page.click("#browse")]);
    await chooser.setFiles(files);
  }

  /** The share of the picture in which one channel is bright and far above the others. @param {0 | 1 | 2} channel */
  async share(channel) {
    await this.settle();
    return this.canvas.evaluate((/** @type {HTMLCanvasElement} */ picture, channel) => {
      const data = picture.getContext("2d")?.getImageData(0, 0, picture.width, picture.height).data ?? [];
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        const others = Math.max(data[at + ((channel + 1) % 3)], data[at + ((channel + 2) % 3)]);
        count += Number(data[at + channel] > Math.max(others * (channel === 1 ? 1.3 : 3), 90));
      }
      return count / (data.length / 4);
    }, channel);
  }
}
