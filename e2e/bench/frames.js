// What playing costs the main thread.
import { readFileSync } from "node:fs";
import { blankPage, current, longest, openApp, percentile, sites, tasksOf } from "./page.js";

const REBALANCES = 8;
/** Milliseconds after a rebalance in which its partitions are still travelling. */
const AFTERMATH = 1500;

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Says what the frames cost while `during` runs. A frame is charged with every task until the next one begins. */
async function watch(name, { page, call }, during) {
  const clock = async () => [performance.now(), (await call("report")).time_ms];
  const before = await clock();
  let seconds;
  const tasks = await tasksOf(page, async () => {
    const began = performance.now();
    await during();
    seconds = (performance.now() - began) / 1000;
  });
  const after = await clock();
  const frames = [];
  for (const task of tasks) {
    if (task.callbacks) frames.push(0);
    if (frames.length) frames[frames.length - 1] += task.ms;
  }
  if (frames.length === 0) {
    const spent = sum(tasks.map((task) => task.ms));
    return console.log(`${name}: no frames, ${spent.toFixed(1)} ms of work in ${seconds.toFixed()} s`);
  }
  const at = (share) => percentile(frames, share).toFixed(1);
  const figures = [
    `${(sum(frames) / frames.length).toFixed(1)} ms a frame (median ${at(0.5)}, 95th percentile ${at(0.95)}, worst ${at(1)})`,
    `${Math.round(frames.length / seconds)} frames a second`,
    `${(sum(tasks.map((task) => task.callbacks)) / frames.length).toFixed(1)} callbacks a frame`,
    longest(tasks),
  ];
  // A loop sets its clock back, so the clock says nothing of its speed.
  if (!(await page.locator("offset-lab[loop]").count())) {
    figures.push(`${((after[1] - before[1]) / (after[0] - before[0])).toFixed(2)}x`);
  }
  console.log(`${name}: ${figures.join(", ")}`);
}

const wait = (seconds) => () => new Promise((done) => setTimeout(done, seconds * 1000));

/** Runs in the page. A consumer joins and leaves by turns, so that one rebalance follows another. */
async function rebalance([count, aftermath]) {
  const lab = document.querySelector("offset-lab");
  for (let turn = 0; turn < count; turn++) {
    const over = new Promise((resolve) => lab.addEventListener("rebalance", resolve, { once: true }));
    await lab.act({ [turn % 2 ? "remove_consumer" : "add_consumer"]: { group: "billing", name: `extra${turn >> 1}` } });
    await over;
    await new Promise((done) => setTimeout(done, aftermath));
  }
}

export async function frames() {
  for (const site of sites) {
    const lab = await openApp(site);
    await watch(`${site.name}, opening`, lab, wait(10));
    await watch(`${site.name}, rebalancing`, lab, () => lab.page.evaluate(rebalance, [REBALANCES, AFTERMATH]));
    await lab.call("pause");
    await lab.page.waitForTimeout(1000);
    await watch(`${site.name}, paused`, lab, wait(5));
    await lab.page.close();
  }
}

export async function large() {
  for (const site of sites) {
    const lab = await openApp(site);
    await lab.call("load", readFileSync("assets/scenarios/large.toml", "utf8"));
    await lab.call("seek", 20_000);
    await lab.call("play");
    await watch(`${site.name}, large`, lab, wait(80));
    await lab.page.close();
  }
}

/** Runs in the page. */
const clocks = () =>
  [...document.querySelectorAll("offset-lab")].map((lab) => {
    const { top, bottom } = lab.getBoundingClientRect();
    return { isInView: bottom > 0 && top < innerHeight, time: lab.report().time_ms };
  });

export async function figures() {
  const scenario = readFileSync("docs/pictures/rebalance.toml", "utf8");
  const figure = `<p>Prose.</p><offset-lab loop><pre>${scenario}</pre></offset-lab>`;
  current.pages["/ten.html"] = `<!doctype html><script type="module" src="offset-lab.js"></script>
    <main style="max-width: 760px; margin: auto auto 200vh">${figure.repeat(10)}</main>`;
  const lab = await blankPage();
  await lab.page.goto(`${current.origin}/ten.html`);
  await lab.page.evaluate(() => Promise.all([...document.querySelectorAll("offset-lab")].map((lab) => lab.ready)));
  await lab.page.waitForTimeout(2000);
  const before = await lab.page.evaluate(clocks);
  await watch("ten looping figures", lab, wait(20));
  const after = await lab.page.evaluate(clocks);
  const count = (isInView) => {
    const those = after.filter((one) => one.isInView === isInView);
    return `${those.filter((one) => one.time !== before[after.indexOf(one)].time).length} of ${those.length}`;
  };
  console.log(`ten looping figures: ${count(true)} in view have played, and ${count(false)} out of view`);
  await lab.page.evaluate(() => scrollTo(0, 1e6));
  await lab.page.waitForTimeout(1000);
  await watch("ten looping figures, all out of view", lab, wait(5));
  await lab.page.close();
}

export async function huge() {
  const lab = await openApp();
  await lab.call("load", readFileSync("crates/sim/benches/huge.toml", "utf8"));
  await lab.call("play");
  await watch("huge", lab, wait(100));
  await lab.call("pause");
  for (const minutes of [3, 20, 60]) {
    await lab.call("seek", minutes * 60_000);
    const sizes = () => [window.wasmMemory.buffer.byteLength, performance.memory.usedJSHeapSize];
    const [wasm, script] = (await lab.page.evaluate(sizes)).map((bytes) => Math.round(bytes / 1e6));
    console.log(`huge after ${minutes} min: ${wasm} MB of wasm memory, ${script} MB of script heap`);
  }
  await lab.page.close();
}
