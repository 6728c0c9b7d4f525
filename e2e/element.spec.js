// What the element's methods say when there is no run, and when a source is slow or missing.
import { readFileSync } from "node:fs";
import { expect, figure, holdBack, leadOn, test } from "./lab.js";

const GOOD = 'version = 1\ntopics = [{ name = "a", partitions = 2 }]';
const ADD = { add_consumer: { group: "billing" } };

/** Every event of the figure goes into `window.events`. */
async function visit(page, site, body) {
  const path = `/${test.info().testId}.html`;
  site.pages[path] = `<!doctype html><html lang="en"><script type="module" src="/lab/offset-lab.js"></script>${body}`;
  await page.addInitScript(() => {
    window.events = [];
    for (const type of ["error", "rebalance", "commit"])
      document.addEventListener(type, () => window.events.push(type), true);
  });
  await page.goto(site.origin + path);
  return figure(page);
}

test("after its scenario has failed a figure answers for no other, until a good load", async ({ page, site }) => {
  const lab = await visit(page, site, "<offset-lab><pre>version = 1\ntopix = 1</pre></offset-lab>");
  await expect(lab.ready()).rejects.toThrow("Line 2");
  for (const call of [["seek", 60_000], ["act", ADD], ["report"], ["scenario"]]) {
    await expect(lab.call(...call)).rejects.toThrow("Line 2");
  }
  expect(await page.evaluate(() => window.events)).toEqual(["error"]);
  await expect(lab.call("load", "version = 9")).rejects.toThrow();
  await expect(lab.ready()).rejects.toThrow("Line 2");

  await lab.call("load", GOOD);
  await lab.ready();
  expect(await lab.call("scenario")).toBe(GOOD);
  await expect(page.locator(".partition")).toHaveCount(2);
});

test("two attributes that change together are one new source", async ({ page, site }) => {
  const lab = await visit(page, site, '<offset-lab paused lesson="hot-key"></offset-lab>');
  await lab.ready();
  await lab.element.evaluate((element) => {
    window.events.length = 0;
    element.removeAttribute("lesson");
    element.setAttribute("link", "#run=1.1.cut");
  });
  await expect(lab.ready()).rejects.toThrow("cut off");
  expect(await page.evaluate(() => window.events)).toEqual(["error"]);
});

test("a lesson obeys paused and pause()", async ({ page, site }) => {
  const lab = await visit(page, site, '<offset-lab paused lesson="rebalance-steps"></offset-lab>');
  const clock = async () => (await lab.report()).time_ms;
  await lab.ready();
  while (!(await page.locator(".skip").count())) await leadOn(page);
  const start = await clock();
  // Longer than a step waits to be read.
  await page.waitForTimeout(2500);
  expect(await clock()).toBe(start);
  await lab.click("Play");
  await expect.poll(clock, { intervals: [20] }).toBeGreaterThan(start);
  await lab.call("pause");
  const paused = await clock();
  await page.waitForTimeout(1600);
  expect(await clock()).toBe(paused);
});

test("a slow lesson neither holds up nor replaces one that is chosen later", async ({ page, site }) => {
  const release = await holdBack(page, "**/hot-key.toml");
  const asked = page.waitForRequest("**/hot-key.toml");
  const lab = await visit(page, site, '<offset-lab paused lesson="hot-key"></offset-lab>');
  await asked;
  await expect(lab.report()).rejects.toThrow("ready");
  const scenario = await lab.element.evaluate(async (element) => {
    const earlier = element.ready;
    element.setAttribute("lesson", "auto-commit");
    await earlier;
    return element.scenario();
  });
  await release();
  expect(await lab.call("scenario")).toBe(scenario);
  expect(scenario).toBe(readFileSync("assets/lessons/auto-commit.toml", "utf8"));
});

const WASM_FAILURES = {
  "HTTP 404": (route) => route.fulfill({ status: 404 }),
  "Failed to fetch": (route) => route.abort(),
  "expected magic word": (route) => route.fulfill({ body: "<!doctype html>" }),
};

for (const [cause, answer] of Object.entries(WASM_FAILURES)) {
  test(`a figure that cannot load its wasm says why: ${cause}`, async ({ page, site, errors }) => {
    await page.route("**/*.wasm*", answer);
    const lab = await visit(page, site, "<offset-lab></offset-lab>");
    const said = new RegExp(`Could not load .*offsetlab-web_bg.wasm.*${cause}`);
    await expect(page.getByRole("alert")).toHaveText(said);
    for (const failing of [lab.ready, () => lab.call("seek", 1000), lab.report])
      await expect(failing()).rejects.toThrow(said);
    await page.unrouteAll();
    await lab.call("load", GOOD);
    await lab.ready();
    expect(errors.splice(0).filter((error) => !/Failed to load resource/.test(error))).toEqual([]);
  });
}
