import { readFileSync } from "node:fs";
import { clipped, expect, test } from "./lab.js";

const group = (topics, consumers) => `version = 1
topics = [${Object.entries(topics).map(([name, partitions]) => `{ name = "${name}", partitions = ${partitions} }`)}]
producers = [${Object.keys(topics).map((name) => `{ name = "to-${name}", topic = "${name}", rate = 9, keys = 99 }`)}]
groups = [{ name = "billing", topics = ${JSON.stringify(Object.keys(topics))}, consumers = ${consumers} }]`;

/** Those of these elements that are off the first screen, or that something else lies on. */
function hidden(page, selector) {
  return page.locator(selector).evaluateAll((all) => {
    const isSeen = (one) => {
      const { left, top, right, bottom } = one.getBoundingClientRect();
      const points = [
        [left + 8, top + 4],
        [right - 8, bottom - 4],
      ];
      return points.every(([x, y]) => one.contains(one.getRootNode().elementFromPoint(x, y)));
    };
    return all.length === 0
      ? ["none found"]
      : all.filter((one) => !isSeen(one)).map((one) => one.dataset.point ?? one.className);
  });
}

for (const locale of ["en", "ru"]) {
  test.describe(`at 375×667 in ${locale}`, () => {
    test.use({ locale, viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true });

    test("the outcome of a rebalance names the consumer that it has left idle", async ({ open, page }) => {
      const lab = await open();
      for (let added = 0; added < 5; added++) await lab.call("act", { add_consumer: { group: "billing" } });
      await lab.wait(6);
      await expect(page.locator(".sentence p")).toHaveText(/ 2: .*\. c7 (is idle|простаивает)\.$/);
    });

    test("the sentence, six partitions, three consumers and their controls share the first screen", async ({
      open,
      page,
    }) => {
      const lab = await open();
      await page.locator("[data-point=add]").tap();
      for (let moment = 0; moment < 12; moment++) {
        await lab.wait(0.5);
        await expect
          .poll(() => hidden(page, ".sentence, .partition, .brief-legend, .card, [name=assignor], [data-point=add]"))
          .toEqual([]);
        expect(await clipped(page)).toEqual([]);
      }
      await expect(page.locator(".partition, .card")).toHaveCount(9);
      await expect(page.locator(".brief-legend span")).toHaveText(
        locale === "en"
          ? ["commit", "position", "processed", "unread"]
          : ["коммит", "позиция", "обработана", "не прочитана"],
      );
    });
  });
}

for (const [name, topics, consumers] of [
  ["12 consumers", { orders: 6 }, 11],
  ["two topics", { orders: 6, payments: 4 }, 3],
  ["48 partitions", { orders: 48 }, 11],
]) {
  test(`at 1366×768 nothing is covered with ${name}`, async ({ open, page }) => {
    const lab = await open();
    await lab.call("load", group(topics, consumers));
    await lab.wait(15);
    await lab.click("+ Add consumer");
    await lab.wait(10);
    await expect(page.locator(".card")).toHaveCount(consumers + 1);
    await expect.poll(() => hidden(page, ".sentence, .partition, .card, .totals, .timeline")).toEqual([]);
    expect(await clipped(page)).toEqual([]);
  });
}

test("settings open beside their group, and cover neither the sentence nor the tapes", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Settings");
  await expect.poll(() => hidden(page, ".sentence, .partition, .card, .drawer")).toEqual([]);
  const [panel, drawer] = await Promise.all([".group", ".drawer"].map((part) => page.locator(part).boundingBox()));
  expect(Math.abs(drawer.x - panel.x - panel.width)).toBeLessThan(20);
});

test("the first screen has fewer controls than the first release's 56", async ({ open, page }) => {
  await open();
  await expect(page.locator(".card")).toHaveCount(2);
  expect(await page.locator(":is(button, a, select, input):visible").count()).toBeLessThan(56);
});

test("at 1920×1080 the picture grows, and still fits", async ({ open, page }) => {
  await open();
  const chip = async () => (await page.locator("[data-chip] .body").first().boundingBox()).height;
  const small = await chip();
  await page.setViewportSize({ width: 1920, height: 1080 });
  await expect.poll(chip).toBeGreaterThan(small * 1.3);
  await expect.poll(() => hidden(page, ".sentence, .partition, .card, .totals, .timeline")).toEqual([]);
});

test("a map of 1,000 partitions is coloured by owner or lag, and marks what moved", async ({ open, page }) => {
  const lab = await open();
  await lab.call("load", readFileSync("assets/scenarios/large.toml", "utf8"));
  await lab.call("seek", 80_000);
  const squares = async (selector) =>
    (await page.locator(`.map ${selector}`).evaluateAll((paths) => paths.map((path) => path.getAttribute("d"))))
      .join()
      .split("z").length - 1;
  expect([await squares(".square"), await squares(".square-moved")]).toEqual([
    1000,
    (await lab.group("fleet")).partitions_moved,
  ]);
  await lab.click("Lag");
  expect([await squares(".square"), await squares("[class^=heat]")]).toEqual([0, 1000]);
  await page.getByRole("searchbox").fill("P216");
  await expect(page.locator(".partition")).toHaveCount(4);
  await page.locator(".map").click({ position: { x: 24, y: 3 } });
  await expect(page.getByRole("dialog")).toHaveAccessibleName("t1-0");
});

for (const [width, height] of [
  [1093, 614],
  [911, 512],
  [1024, 768],
]) {
  test(`on a projector of ${width}×${height} a panel hides neither the sentence nor Play`, async ({ open, page }) => {
    await page.setViewportSize({ width, height });
    const lab = await open();
    await expect.poll(() => hidden(page, ".sentence, .partition, .card, .play")).toEqual([]);
    for (const panel of ["Settings", "Code"]) {
      await lab.click(panel);
      await expect.poll(() => hidden(page, ".sentence, .play")).toEqual([]);
    }
  });
}

test("at 1366×768 the settings and totals stay in view beside 24 tapes", async ({ open, page }) => {
  const lab = await open();
  await lab.call("load", group({ orders: 24 }, 6));
  await lab.wait(15);
  await expect.poll(() => hidden(page, ".card, .quick > button, .totals")).toEqual([]);
});
