// What seeking, comparing and long runs cost.
import { readFileSync } from "node:fs";
import { longest, openApp, tasksOf } from "./page.js";

export async function seeking() {
  const { page, call } = await openApp();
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

export async function comparing() {
  const { page, call } = await openApp();
  await call("pause");
  await call("load", readFileSync("crates/sim/benches/native/deploy.toml", "utf8"));
  const times = [];
  const tasks = await tasksOf(page, async () => {
    const began = performance.now();
    await page.getByRole("link", { name: "Compare" }).click();
    for (const part of [page.locator(".variant .latency-tail").nth(4), page.locator(".findings")]) {
      await part.waitFor({ timeout: 0 });
      times.push(((performance.now() - began) / 1000).toFixed(1));
    }
  });
  console.log(
    `compare: a ten-minute deploy has its pictures in ${times[0]} s and all 50 runs in ${times[1]} s; ${longest(tasks)}`,
  );
  await page.close();
}

export async function memory() {
  const { page, call } = await openApp();
  await call("pause");
  await call("load", readFileSync("assets/scenarios/large.toml", "utf8"));
  for (let minutes = 10; minutes <= 60; minutes += 10) {
    await call("seek", minutes * 60_000);
    const bytes = await page.evaluate(() => window.wasmMemory.buffer.byteLength);
    console.log(`large after ${minutes} min: ${Math.round(bytes / 1e6)} MB of wasm memory`);
  }
  await page.close();
}
