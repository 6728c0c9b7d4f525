// What a first visit costs.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { blankPage, percentile, sites } from "./page.js";

const NETWORK = { offline: false, latency: 60, downloadThroughput: 9e6 / 8, uploadThroughput: 1.5e6 / 8 };
const CPU_SLOWDOWN = 4;
const VISITS = 7;

async function visit(site) {
  const { page } = await blankPage();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", NETWORK);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: CPU_SLOWDOWN });
  await page.goto(site.origin, { waitUntil: "commit" });
  return { page, shownAt: await page.evaluate(() => window.firstDiagram) };
}

export async function download() {
  for (const site of sites) {
    const { page, shownAt } = await visit(site);
    await page.waitForTimeout(5000);
    const fetched = await page.evaluate(() =>
      performance.getEntries().flatMap((entry) => (entry.responseEnd ? [[entry.name, entry.responseEnd]] : [])),
    );
    const list = (files) => {
      const names = new Set(files.map(([address]) => new URL(address).pathname.slice(1) || "index.html"));
      const size = (name) => gzipSync(readFileSync(`${site.folder}/${name}`), { level: 9 }).length / 1000;
      const total = [...names].reduce((sum, name) => sum + size(name), 0);
      return `${total.toFixed(1)} KB gzip (${[...names].map((name) => `${name} ${size(name).toFixed(1)}`).join(", ")})`;
    };
    console.log(`${site.name}, fetched for the first diagram: ${list(fetched.filter(([, at]) => at <= shownAt))}`);
    console.log(`${site.name}, fetched after it: ${list(fetched.filter(([, at]) => at > shownAt))}`);
    await page.close();
  }
}

export async function starting() {
  const times = sites.map(() => []);
  // In turns, so that a busy spell of the machine slows both.
  for (let turn = 0; turn < VISITS; turn++) {
    for (const [index, site] of sites.entries()) {
      const { page, shownAt } = await visit(site);
      times[index].push(shownAt / 1000);
      await page.close();
    }
  }
  for (const [index, site] of sites.entries()) {
    const [least, median, most] = [0, 0.5, 1].map((share) => percentile(times[index], share).toFixed(2));
    const ratio = index ? `, ${(median / percentile(times[0], 0.5)).toFixed(2)} times ${sites[0].name}'s` : "";
    console.log(`${site.name}, time to the first diagram: median ${median} s (${least} to ${most})${ratio}`);
  }
}
