// Measures the built page in Chromium: `node e2e/bench.js [download|frames|seeking|comparing|memory|huge]`.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { launchOptions, serve } from "./serve.js";

const LARGE = readFileSync("assets/scenarios/large.toml", "utf8");
const HUGE = readFileSync("crates/sim/benches/huge.toml", "utf8");
const SITE = process.env.SITE ?? "dist";
const server = await serve({ "/": SITE });
const browser = await chromium.launch(launchOptions);

/** Runs in the page. A frame lasts from its first callback to the task after its paint. */
function instrument() {
  const [request, instantiate, channel] = [requestAnimationFrame, WebAssembly.instantiate, new MessageChannel()];
  let began;
  window.frameTimes = [];
  channel.port1.onmessage = () => window.frameTimes.push(performance.now() - began);
  window.requestAnimationFrame = (callback) =>
    request((time) => {
      began = performance.now();
      channel.port2.postMessage(null);
      callback(time);
    });
  WebAssembly.instantiate = async (...args) => {
    const instance = await instantiate(...args);
    window.wasmMemory = instance.exports.memory; // The last instance is the page's own.
    return instance;
  };
}

async function open(onRequest = () => {}) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, locale: "en" });
  page.on("request", onRequest);
  await page.addInitScript(instrument);
  await page.goto(server.origin);
  await page.locator(".tape").first().waitFor();
  const call = (method, ...args) =>
    page.evaluate(([method, args]) => document.querySelector("offset-lab")[method](...args), [method, args]);
  return { page, call };
}

async function download() {
  const names = [];
  const { page } = await open((request) => names.push(new URL(request.url()).pathname.slice(1) || "index.html"));
  await page.waitForLoadState("networkidle");
  const sizes = names.map((name) => [name, gzipSync(readFileSync(`${SITE}/${name}`), { level: 9 }).length / 1000]);
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  console.log(
    `first diagram: ${total.toFixed(1)} KB gzip (${sizes.map(([name, size]) => `${name} ${size.toFixed(1)}`).join(", ")})`,
  );
  await page.close();
}

async function watch(name, { page, call }, seconds) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const busy = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find((metric) => metric.name === "TaskDuration").value;
  const from = (await call("report")).time_ms;
  await page.evaluate(() => (window.frameTimes = []));
  const before = await busy();
  await new Promise((done) => setTimeout(done, seconds * 1000));
  const spent = ((await busy()) - before) * 1000;
  const times = (await page.evaluate(() => window.frameTimes)).sort((a, b) => a - b);
  const speed = ((await call("report")).time_ms - from) / seconds / 1000;
  if (times.length === 0) return console.log(`${name}: no frames, ${spent.toFixed(1)} ms of work in ${seconds} s`);
  const at = (share) => times[Math.floor((times.length - 1) * share)].toFixed(1);
  const spread = `median ${at(0.5)}, 95th percentile ${at(0.95)}, worst ${at(1)}`;
  console.log(
    `${name}: ${(spent / times.length).toFixed(1)} ms a frame (${spread}), ${Math.round(times.length / seconds)} frames a second, ${speed.toFixed(2)}x`,
  );
}

async function frames() {
  const lab = await open();
  await lab.page.waitForTimeout(3000);
  await watch("opening", lab, 20);
  await lab.call("pause");
  await lab.page.waitForTimeout(1000);
  await watch("paused", lab, 5);
  await lab.call("load", LARGE);
  await lab.call("seek", 20_000);
  await lab.call("play");
  await watch("large", lab, 80);
  await lab.page.close();
}

async function seeking() {
  const { page, call } = await open();
  await call("pause");
  const worst = await page.evaluate(async () => {
    const [lab, length] = [document.querySelector("offset-lab"), 600_000];
    await lab.seek(length);
    let worst = 0;
    for (let turn = 1; turn <= 300; turn++) {
      await new Promise((next) => setTimeout(next));
      const began = performance.now();
      await lab.seek((turn * 370_823) % length);
      // Reading a size makes the browser lay the new moment out.
      if (lab.offsetHeight > 0) worst = Math.max(worst, performance.now() - began);
    }
    return worst;
  });
  console.log(`opening: ${worst.toFixed(1)} ms for the worst of 300 seeks in ten minutes, with its redraw`);
  await page.close();
}

async function comparing() {
  const { page, call } = await open();
  await call("pause");
  await call("load", readFileSync("crates/sim/benches/native/deploy.toml", "utf8"));
  await page.evaluate(() => {
    window.longestTask = 0;
    const note = (tasks) =>
      (window.longestTask = Math.max(window.longestTask, ...tasks.getEntries().map((task) => task.duration)));
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  const began = performance.now();
  const seconds = () => ((performance.now() - began) / 1000).toFixed(1);
  await page.getByRole("link", { name: "Compare" }).click();
  await page.locator(".variant .latency-tail").nth(4).waitFor({ timeout: 0 });
  const pictures = seconds();
  await page.locator(".findings").waitFor({ timeout: 0 });
  const longest = await page.evaluate(() => window.longestTask);
  const blocked = longest ? `the page's longest task took ${longest} ms` : "no task of the page took 50 ms";
  console.log(
    `compare: a ten-minute deploy has its pictures in ${pictures} s and all 50 runs in ${seconds()} s; ${blocked}`,
  );
  await page.close();
}

async function memory() {
  const { page, call } = await open();
  await call("pause");
  await call("load", LARGE);
  for (let minutes = 10; minutes <= 60; minutes += 10) {
    await call("seek", minutes * 60_000);
    const bytes = await page.evaluate(() => window.wasmMemory.buffer.byteLength);
    console.log(`large after ${minutes} min: ${Math.round(bytes / 1e6)} MB of wasm memory`);
  }
  await page.close();
}

async function huge() {
  const lab = await open();
  await lab.call("load", HUGE);
  await lab.call("play");
  await watch("huge", lab, 100);
  await lab.call("pause");
  for (const minutes of [3, 20, 60]) {
    await lab.call("seek", minutes * 60_000);
    const [wasm, script] = await lab.page.evaluate(() => [
      window.wasmMemory.buffer.byteLength,
      performance.memory.usedJSHeapSize,
    ]);
    console.log(
      `huge after ${minutes} min: ${Math.round(wasm / 1e6)} MB of wasm memory, ${Math.round(script / 1e6)} MB of script heap`,
    );
  }
  await lab.page.close();
}

try {
  for (const measure of [download, frames, seeking, comparing, memory, huge]) {
    if ((process.argv[2] ?? measure.name) === measure.name) await measure();
  }
} finally {
  await browser.close();
  server.close();
}
