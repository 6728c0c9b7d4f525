import { readFileSync } from "node:fs";
import { clipped, expect, test } from "./lab.js";

const EXAMPLE = readFileSync("assets/scenarios/share-group.toml", "utf8");
const WINDOW = readFileSync("conformance/scenarios/share-window.toml", "utf8");
const BESIDE_A_LOG = `${EXAMPLE.replace("[view]", "[view]\nqueue = true")}
[[groups]]
name = "audit"
topics = ["orders"]`;

async function show(open, scenario, seconds) {
  const lab = await open();
  await lab.call("load", scenario);
  await lab.call("pause");
  await lab.call("seek", seconds * 1000);
  return lab;
}

for (const [width, height] of [
  [1366, 768],
  [375, 667],
]) {
  test(`three consumers hold records of one tape at ${width} px`, async ({ page, open }) => {
    await page.setViewportSize({ width, height });
    const lab = await show(open, EXAMPLE, 0.5);
    await expect(page.locator(".cell.look-acquired .lock")).toHaveCount(3);
    await expect(page.locator("[data-holder] text")).toHaveText(["c1", "c2", "c3"]);
    expect((await lab.owners()).sort()).toEqual(["c1", "c2", "c3"]);
    await expect(
      page.getByRole("group", { name: /^P0: start 0; end 2; c. holds 0; c. holds 1; c. holds 2$/ }),
    ).toBeVisible();
    await expect(page.locator("[data-point=legend]")).not.toContainText("commit");
    await expect(page.locator(".totals")).toContainText("out of order");
    await expect(page.locator(".totals")).not.toContainText("moved");
    expect(await clipped(page)).toEqual([]);
  });
}

test("a full window says so until its first record is finished", async ({ page, open }) => {
  const lab = await show(open, WINDOW, 6.5);
  await expect(page.locator(".tape text", { hasText: "end 99: the window is full" })).toBeVisible();
  await expect(page.locator(".wire")).toHaveCount(2);
  await lab.wait(6);
  await expect(page.locator(".marker.full")).toHaveCount(0);
});

test("a log, a share group and a queue have each record in one column", async ({ page, open }) => {
  await show(open, BESIDE_A_LOG, 5);
  const rows = page.locator(".way");
  await expect(rows.locator(".subheading")).toHaveText(["Consumer group: audit", "Share group: billing", "A queue"]);
  const columns = () =>
    rows.locator('.cell[data-offset="5"] > rect').evaluateAll((all) => all.map((one) => one.getBoundingClientRect().x));
  await expect.poll(async () => new Set(await columns()).size).toBe(1);
  const acknowledged = await rows.nth(1).locator(".cell.look-acknowledged").count();
  expect(acknowledged).toBeGreaterThan(0);
  await expect(rows.nth(2).locator(".cell.look-gone")).toHaveCount(acknowledged);
});
