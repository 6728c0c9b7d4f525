import { readFileSync } from "node:fs";
import { expect, figure, test } from "./lab.js";

const THREE = readFileSync("assets/scenarios/three-assignors.toml", "utf8");
/** Ten times as fast, which also leaves out the lingering on each phase. */
const QUICK = THREE.replace("[view]", "[view]\nspeed = 10");
const ONE = QUICK.replace(/^assignors.*\n/m, "");
const BUSY = `${readFileSync("assets/scenarios/opening.toml", "utf8")}
[[timeline]]
at = "13s"
add_consumer = { group = "billing" }`.replace("[view]", '[view]\nloop = { from = "12s", to = "20s" }');

/** Puts a figure of this width on a page. The width is set from a script, since the page's policy forbids styles. */
async function show(page, site, attributes, scenario, width = 360) {
  const path = `/${test.info().testId}.html`;
  const text = scenario.replaceAll("<", "&lt;");
  site.pages[path] =
    `<!doctype html><html lang="en"><title>Docs</title><script type="module" src="/lab/offset-lab.js"></script>
    <offset-lab ${attributes}><pre>${text}</pre></offset-lab>`;
  await page.goto(site.origin + path);
  const lab = figure(page);
  await lab.element.evaluate((element, width) => (element.style.width = `${width}px`), width);
  await lab.ready();
  return {
    ...lab,
    time: async () => (await lab.report()).time_ms,
    height: async () => (await lab.element.boundingBox()).height,
  };
}

/** Every frame until the loop has begun again twice. */
function twoRounds(lab) {
  return lab.element.evaluate(async (element) => {
    const frames = [];
    const heard = [];
    element.addEventListener("rebalance", (event) => heard.push(event.detail.time_ms));
    element.play();
    for (let rounds = 0; rounds < 2;) {
      await new Promise(requestAnimationFrame);
      const time = element.report().time_ms;
      rounds += time < frames.at(-1)?.time;
      const chips = [...element.shadowRoot.querySelectorAll("[data-chip]")];
      const isTravelling = chips.some((chip) => chip.getAnimations().length > 0);
      frames.push({ time, rounds, isTravelling, height: element.offsetHeight });
    }
    return { frames, heard };
  });
}

test.describe("with motion", () => {
  test.use({ contextOptions: { reducedMotion: "no-preference" } });

  test("a loop repeats its stretch at one height, and cuts back to the start", async ({ page, site }) => {
    const lab = await show(page, site, "loop paused", ONE);
    expect(await lab.time()).toBe(18_000);
    await expect.poll(lab.height).toBeGreaterThan(200);
    const chip = await page.locator('[data-chip="orders-5"]').elementHandle();
    const { frames, heard } = await twoRounds(lab);
    const times = frames.map((frame) => frame.time);
    expect([Math.min(...times), Math.max(...times)]).toEqual([18_000, 26_000]);
    expect(new Set(frames.map((frame) => frame.height)).size).toBe(1);
    expect(frames.some((frame) => frame.isTravelling)).toBe(true);
    expect(frames.filter((frame) => frame.time < 20_000 && frame.isTravelling)).toEqual([]);
    expect(heard.map((time) => time > 20_000)).toEqual([true, true]);
    expect(await chip.evaluate((chip) => chip.isConnected)).toBe(true);
  });

  test("its button pauses it from the keyboard, even with no controls", async ({ page, site }) => {
    const lab = await show(page, site, 'loop controls="none"', THREE);
    await expect(lab.element.getByRole("button")).toHaveCount(1);
    expect(await lab.button("Pause").boundingBox()).toMatchObject({ width: 44, height: 44 });
    await page.keyboard.press("Tab");
    await page.keyboard.press("Space");
    await expect(lab.button("Play")).toBeFocused();
    const paused = await lab.time();
    await page.waitForTimeout(400);
    expect(await lab.time()).toBe(paused);
    await page.keyboard.press("Enter");
    await expect.poll(lab.time).not.toBe(paused);
  });

  test("a figure with controls loops too, until the reader acts", async ({ page, site }) => {
    const lab = await show(page, site, 'loop controls="simple"', ONE, 900);
    await expect(lab.button("Pause")).toHaveCount(1);
    expect(Math.max(...(await twoRounds(lab)).frames.map((frame) => frame.time))).toBe(26_000);
    await lab.click("+ Add consumer");
    await expect.poll(lab.time).toBeGreaterThan(30_000);
    expect((await lab.group()).member_count).toBe(4);
    await lab.click("Start again");
    await expect.poll(async () => (await lab.group()).member_count).toBeLessThan(4);
    expect(await lab.time()).toBeLessThanOrEqual(26_000);
  });
});

test.describe("under reduced motion", () => {
  test.use({ contextOptions: { reducedMotion: "reduce" } });

  test("a loop stays on its end until its button is pressed", async ({ page, site }) => {
    const lab = await show(page, site, "loop", THREE.replace(/^assignors.*\n/m, ""));
    await page.waitForTimeout(600);
    expect(await lab.time()).toBe(26_000);
    await expect(lab.element.getByRole("img")).toHaveAccessibleName(
      /^Range: c3 joins, 3 of 6 move\. c1: orders-0, orders-1/,
    );
    await expect(page.locator(".chip.moved")).toHaveCount(3);
    await lab.click("Play");
    await expect.poll(lab.time).toBeLessThan(26_000);
  });
});

for (const lang of ["en", "ru"]) {
  test(`three consumers and six partitions take at most 360×260 in every scene, in ${lang}`, async ({ page, site }) => {
    const lab = await show(page, site, `loop paused lang="${lang}"`, BUSY);
    for (const scene of ["offsets", "assignment", "protocol", "brokers"]) {
      await lab.element.evaluate((element, scene) => element.setAttribute("scene", scene), scene);
      for (const time of [13_500, 20_000]) {
        await lab.call("seek", time);
        const box = await lab.element.boundingBox();
        expect([scene, box.width, box.height > 150 && box.height <= 260]).toEqual([scene, 360, true]);
        const ends = await page
          .locator(".picture text:not(.window *)")
          .evaluateAll((all) => all.map((text) => text.getBoundingClientRect().right));
        expect(Math.max(...ends)).toBeLessThan(box.x + box.width);
      }
      if (["offsets", "assignment"].includes(scene))
        expect(await lab.owners()).toEqual(["c1", "c1", "c2", "c2", "c3", "c3"]);
    }
  });
}

test("assignors share one clock, side by side or under each other, and the report is the scenario's own", async ({
  page,
  site,
}) => {
  const lab = await show(page, site, "paused", THREE, 700);
  const counts = page.locator(".picture text", { hasText: "of 6 move" });
  const lefts = async () =>
    new Set(await counts.evaluateAll((all) => all.map((one) => Math.round(one.getBoundingClientRect().right / 20))));
  await lab.call("seek", 26_000);
  await expect(counts).toHaveText(["3 of 6 move", "4 of 6 move", "2 of 6 move"]);
  expect([(await lefts()).size, (await lab.height()) < 260]).toEqual([3, true]);
  expect(await lab.group()).toMatchObject({ assignor: "range", partitions_moved: 3 });

  await lab.element.evaluate((element) => (element.style.width = "360px"));
  await expect.poll(async () => (await lefts()).size).toBe(1);
  await lab.call("act", { stop_consumer: { group: "billing", name: "c1" } });
  await lab.wait(10);
  await expect(page.locator('[data-owner="c2"]')).toHaveCount(9);
  await lab.call("seek", 19_000);
  await expect(page.locator('[data-owner="c1"]')).toHaveCount(9);
});

test("the panels and the caption that a scenario lists stand under its picture", async ({ page, site }) => {
  const view = '[view]\ncaption = "<b>One join</b>"\npanels = ["totals", "describe"]';
  await show(page, site, 'paused controls="none"', BUSY.replace("[view]", view), 700);
  await expect(page.locator(".under-picture :is(.totals, [data-point=describe])")).toHaveCount(2);
  await expect(page.locator(".foot .hint")).toHaveText("<b>One join</b>");
});

test("an iframe loops, and holds its picture without scrolling", async ({ page, site }) => {
  await page.setViewportSize({ width: 700, height: 290 });
  await page.goto(`${site.url}embed.html?src=scenarios/three-assignors.toml&loop`);
  const lab = figure(page);
  await lab.ready();
  await lab.click("Pause");
  await lab.call("seek", 26_000);
  await expect(page.locator(".member")).toHaveCount(9);
  await expect(page.locator(".loop .track")).toBeInViewport({ ratio: 1 });
  expect(await page.locator(".content").evaluate((content) => content.scrollHeight - content.clientHeight)).toBe(0);
});
