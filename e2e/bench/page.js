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

/** Runs in the page. A frame lasts from its first callback to the task after its paint. */
function instrument() {
  const { requestAnimationFrame: request } = window;
  const { instantiate } = WebAssembly;
  const painted = new MessageChannel();
  let frame;
  Object.assign(window, { frameTimes: [], callbacks: 0, longestTask: 0 });
  painted.port1.onmessage = ({ data: began }) => window.frameTimes.push(performance.now() - began);
  window.requestAnimationFrame = (callback) =>
    request((time) => {
      if (time !== frame) painted.port2.postMessage(performance.now());
      frame = time;
      window.callbacks++;
      callback(time);
    });
  WebAssembly.instantiate = async (...args) => {
    const instance = await instantiate(...args);
    // The first release unpacks itself with another wasm, and the deferred part has no memory of its own.
    window.wasmMemory = instance.exports.memory ?? window.wasmMemory;
    return instance;
  };
  new PerformanceObserver((tasks) => {
    window.longestTask = Math.max(window.longestTask, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: "longtask" });
  window.firstDiagram = new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector("offset-lab")?.shadowRoot?.querySelector(".tape")) return request(look);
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
  return { page, call, devtools: await page.context().newCDPSession(page) };
}

export async function openApp(site = current) {
  const lab = await blankPage();
  await lab.page.goto(site.origin, { waitUntil: "networkidle" });
  await lab.page.evaluate(() => window.firstDiagram);
  return lab;
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

export function longestTask(page) {
  return page.evaluate(() => (window.longestTask ? `longest task ${window.longestTask} ms` : "no task of 50 ms"));
}
