// Cuts a built site's wasm in two: the functions that the opening page is seen to call, and the rest.
// `node tools/split.js SITE` needs Binaryen and Chromium. Functions only move, so a miss costs time and nothing else.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions, serve } from "../e2e/serve.js";

/** @import { BrowserContextOptions, Page } from "@playwright/test" */
/** @import { OffsetLabElement } from "../assets/offset-lab.d.ts" */

const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "reference-types", "multivalue"];
/** Of playing, before and after a consumer is added, which is what most visitors do first. */
const SECONDS = 3;
/** @type {BrowserContextOptions[]} */
const VISITORS = [
  { viewport: { width: 1366, height: 768 }, locale: "en" },
  { viewport: { width: 900, height: 1100 }, locale: "en", reducedMotion: "reduce" },
  { viewport: { width: 375, height: 667 }, locale: "ru", colorScheme: "dark", hasTouch: true },
];
/** Milliseconds between two looks at the clock: from work that is never cut into slices to work that always is. */
const PACES = [0, 4, 20];

const site = process.argv[2] ?? "dist";
const first = join(site, "offsetlab-web_bg.wasm");
const deferred = join(site, "offsetlab-deferred.wasm");

/** @param {...string} args */
function wasmSplit(...args) {
  execFileSync("wasm-split", [...FEATURES.map((feature) => `--enable-${feature}`), ...args], { stdio: "inherit" });
}

/** Runs in the page, and gives it `profile()`. */
function listen() {
  const { instantiate } = WebAssembly;
  /** @param {WebAssembly.Module} module @param {WebAssembly.Imports} imports */
  async function keepInstance(module, imports) {
    const instance = await instantiate(module, imports);
    const { memory, __write_profile: write } =
      /** @type {{ memory: WebAssembly.Memory, __write_profile: Function }} */ (instance.exports);
    const profile = () => {
      const [pages, pageBytes] = [8, 65536];
      const at = memory.grow(pages) * pageBytes;
      return [...new Uint8Array(memory.buffer, at, write(at, pages * pageBytes))];
    };
    Object.assign(window, { profile });
    return instance;
  }
  Object.assign(WebAssembly, { instantiate: keepInstance });
}

/** Runs in the page, so that the code it reaches does not depend on this machine's speed. @param {number} pace */
function setPace(pace) {
  const [onFrame, epoch, frameMs] = [requestAnimationFrame, Date.now(), 17];
  let time = 0;
  performance.now = () => (time += pace);
  Date.now = () => epoch + performance.now();
  window.requestAnimationFrame = (callback) => onFrame(() => callback((time += frameMs)));
}

/** Runs in the page. Which moments a visitor's frames fall on is chance, so all are drawn. @param {Element} element */
async function drawEveryMoment(element) {
  const lab = /** @type {OffsetLabElement} */ (element);
  for (let ms = 0; ms < 30_000; ms += 70) {
    await lab.seek(ms);
    await new Promise((drawn) => setTimeout(drawn));
  }
}

/** @param {Page} page */
async function explore(page) {
  // A stray tap asks for nothing, so it should not have to wait.
  await page.mouse.click(1, 1);
  await page.waitForTimeout(SECONDS * 1000);
  await page.locator("[data-point=add]").first().click();
  await page.waitForTimeout(SECONDS * 1000);
  await page.locator("offset-lab").evaluate(drawEveryMoment);
}

/** @param {Page} page @param {string} origin @param {number} pace */
async function visit(page, origin, pace) {
  await page.addInitScript(listen);
  await page.addInitScript(setPace, pace);
  await page.goto(origin);
  await page.locator(".tape").first().waitFor({ timeout: 300_000 });
  await (pace === 0 ? explore(page) : page.waitForTimeout(1000));
  const profiles = [await leave(page)];
  // The run is stored now, and is opened from there.
  await page.reload();
  await page.locator(".tape").first().waitFor();
  profiles.push(await leave(page));
  await page.close();
  return profiles;
}

/** A page that is being closed may not block, so what it does then has to be in the first part. @param {Page} page */
async function leave(page) {
  await page.evaluate(() => {
    document.dispatchEvent(new Event("visibilitychange"));
    dispatchEvent(new Event("pagehide"));
  });
  return Buffer.from(await page.evaluate("profile()"));
}

/** @param {string} folder For files on the way. @returns {Promise<string>} The profile's path. */
async function profileOpening(folder) {
  const [instrumented, merged] = [join(folder, "instrumented.wasm"), join(folder, "profile")];
  wasmSplit("--instrument", first, "--output", instrumented);
  const server = await serve({ "/": site }, { pages: { "/offsetlab-web_bg.wasm": readFileSync(instrumented) } });
  const browser = await chromium.launch(launchOptions);
  const profiles = [];
  for (const visitor of VISITORS) {
    for (const pace of PACES) profiles.push(...(await visit(await browser.newPage(visitor), server.origin, pace)));
  }
  await browser.close();
  server.close();
  profiles.forEach((profile, index) => writeFileSync(merged + index, profile));
  wasmSplit("--merge-profiles", ...profiles.map((_, index) => merged + index), "--output", merged);
  return merged;
}

/** @param {string} name @param {string} before @param {string} after @param {string} [appendix] */
function edit(name, before, after, appendix = "") {
  const text = readFileSync(join(site, name), "utf8");
  if (!text.includes(before)) throw new Error(`${name} no longer has ${before}`);
  writeFileSync(join(site, name), text.replace(before, after) + appendix);
}

function tieTogether() {
  const stamp = createHash("sha256")
    .update(readFileSync(first))
    .update(readFileSync(deferred))
    .digest("hex")
    .slice(0, 10);
  // wasm-split adds a table for the placeholders, after those that were there.
  const exports = WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(first)));
  const table = JSON.stringify(exports.findLast(({ kind }) => kind === "table")?.name);
  const imports = '"./offsetlab-web_bg.js": import0,';
  const appendix = `import { defer } from "./deferred.js?v=${stamp}";
export const { placeholders, complete } = defer(() => wasm, ${table});\n`;
  edit("offsetlab-web.js", imports, `${imports} placeholder: placeholders,`, appendix);
  edit("offset-lab.js", 'const BUILD = ""', `const BUILD = "?v=${stamp}"`);
  const preload = `<link rel="preload" href="offsetlab-web_bg.wasm?v=${stamp}" as="fetch" crossorigin />`;
  edit("index.html", "</head>", `${preload}</head>`);
  copyFileSync("assets/deferred.js", join(site, "deferred.js"));
}

const folder = mkdtempSync(join(tmpdir(), "offsetlab-split-"));
wasmSplit(first, "--profile", await profileOpening(folder), "--primary-output", first, "--secondary-output", deferred);
rmSync(folder, { recursive: true });
tieTogether();
