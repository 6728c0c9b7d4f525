// The sites under measurement, and a page of one of them with the instruments attached.
import { chromium } from "@playwright/test";
import { launchOptions, serve } from "../serve.js";

const host = async (name, folder) => ({ name, folder, ...(await serve({ "/": folder }, { gzip: true })) });

export const current = await host("now", process.env.SITE ?? "dist");
export const sites = process.env.RELEASE ? [await host("0.1.0", process.env.RELEASE), current] : [current];
const browser = await chromium.launch(launchOptions);

export async function closeAll() {
  await browser.close();
  for (const site of sites) site.close();
}

/** Runs in the page. */
function instrument() {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...args) => {
    const instance = await instantiate(...args);
    // The first release unpacks itself with another wasm, and the deferred part has no memory of its own.
    window.wasmMemory = instance.exports.memory ?? window.wasmMemory;
    return instance;
  };
  window.firstDiagram = new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector("offset-lab")?.shadowRoot?.querySelector(".tape")) return requestAnimationFrame(look);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now());
      port2.postMessage(null);
    };
    if (location.pathname === "/") look();
  });
}

/** Nothing is cached or stored for it. */
export async function blankPage() {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, locale: "en" });
  await page.addInitScript(instrument);
  const call = (method, ...args) =>
    page.evaluate(([method, args]) => document.querySelector("offset-lab")[method](...args), [method, args]);
  return { page, call };
}

export async function openApp(site = current) {
  const lab = await blankPage();
  await lab.page.goto(site.origin, { waitUntil: "networkidle" });
  await lab.page.evaluate(() => window.firstDiagram);
  return lab;
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

/** The main thread's tasks while `during` runs, each with its milliseconds and its animation callbacks. */
export async function tasksOf(page, during) {
  await browser.startTracing(page, { categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"] });
  await page.evaluate(() => console.timeStamp("main thread"));
  await during();
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const { pid, tid, ts: began } = traceEvents.find((event) => event.args?.data?.message === "main thread");
  const events = traceEvents.filter((event) => event.pid === pid && event.tid === tid && event.ts > began && event.dur);
  const tasks = [];
  for (const { name, dur } of events.sort((a, b) => a.ts - b.ts || b.dur - a.dur)) {
    if (name === "RunTask") tasks.push({ ms: dur / 1000, callbacks: 0 });
    if (name === "FireAnimationFrame") tasks.at(-1).callbacks++;
  }
  return tasks;
}

export function longest(tasks) {
  return `longest task ${tasks.reduce((most, task) => Math.max(most, task.ms), 0).toFixed()} ms`;
}
