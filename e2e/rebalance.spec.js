import { readFileSync } from "node:fs";
import { expect, test } from "./lab.js";

const RANGE_SKEW = `version = 1
topics = [{ name = "orders", partitions = 4 }, { name = "payments", partitions = 4 }]
groups = [{ name = "billing", topics = ["orders", "payments"], consumers = 3 }]`;

/** Runs in the page: plays until c3 reads, noting in every frame where each chip is drawn and what it lies on. */
async function film(lab) {
  const root = lab.shadowRoot;
  const chips = [...root.querySelectorAll("[data-chip]")];
  const frames = [];
  const look = (chip) => {
    const { x, y, width, height } = chip.querySelector(".body").getBoundingClientRect();
    const holds = (place) => {
      const box = place.getBoundingClientRect();
      return box.left <= x && x + width <= box.right && box.top <= y && y + height <= box.bottom;
    };
    const place = [...root.querySelectorAll(".card, .coordinator")].find(holds)?.dataset.point;
    return { x, y, isShown: chip.isConnected && width > 0, owner: chip.dataset.owner ?? "nobody", place };
  };
  root.querySelector("[data-point=add]").click();
  lab.play();
  const isOver = () => chips.filter((chip) => chip.matches("[data-owner=c3]:not(.heir)")).length === 2;
  while (!isOver() || chips.some((chip) => chip.getAnimations().length > 0)) {
    await new Promise(requestAnimationFrame);
    frames.push({ sentence: root.querySelector(".sentence").textContent, chips: chips.map(look) });
  }
  lab.pause();
  return frames;
}

const changes = (values) => values.filter((value, index) => value !== values[index - 1]);

for (const [assignor, leaving, moved] of [
  ["Range", [0, 1, 2, 3, 4, 5], [2, 4, 5]],
  ["Cooperative", [2, 5], [2, 5]],
  ["KIP-848", [2, 5], [2, 5]],
]) {
  test(`under ${assignor} a chip travels from its reader to the tray, and on to its new owner`, async ({
    open,
    page,
  }) => {
    const lab = await open();
    await lab.click(assignor);
    await lab.wait(40);
    await page.waitForTimeout(800);
    const before = await lab.owners();
    const frames = await lab.element.evaluate(film);
    const after = await lab.owners();

    for (const [part, owner] of before.entries()) {
      const seen = frames.map((frame) => frame.chips[part]);
      const positions = changes(seen.map(({ x, y }) => `${x} ${y}`));
      expect(seen.every((chip) => chip.isShown)).toBe(true);
      if (!leaving.includes(part)) {
        expect([changes(seen.map((chip) => chip.owner)), positions.length], `P${part} stays`).toEqual([[owner], 1]);
        continue;
      }
      expect(changes(seen.map((chip) => chip.owner))).toEqual([owner, "nobody", after[part]]);
      const places = changes(seen.map((chip) => chip.place));
      expect([places[0], places.includes("state"), places.at(-1)]).toEqual([
        `consumer:${owner}`,
        true,
        `consumer:${after[part]}`,
      ]);
      // A jump would give three: the card, the tray and the card.
      expect(positions.length, `P${part} is seen on its way`).toBeGreaterThan(8);
    }

    const concluding = frames.filter((frame) => frame.sentence.includes(`${moved.length} of 6 partitions moved`));
    expect(concluding.length).toBeGreaterThan(0);
    for (const frame of concluding) expect(frame.chips.map((chip) => chip.owner)).toEqual(after);
    await lab.wait(60);
    const labels = moved.map((part) => `P${part}`);
    await expect(page.locator(".group .chip.moved text")).toHaveText(labels);
    await expect(page.locator(".group .chip.ghost text")).toHaveText(labels);
  });
}

test("the coordinator shows whom it waits for, and a crashed member's session counts down", async ({ open, page }) => {
  const lab = await open();
  await expect(page.locator(".countdown")).toHaveCount(0);
  await lab.button("Crash c2").dblclick();
  await lab.wait(20);
  await expect(lab.button("Restart c2")).toBeVisible();
  await expect(page.locator(".coordinator")).toContainText(/on broker \d.*Stable.*silent.*c2/);
  await expect(page.locator("[data-point='consumer:c2']")).toContainText(/session expires in 2\d/);
  await lab.click("+ Add consumer");
  await lab.wait(5);
  await expect(page.locator(".coordinator")).toContainText(/PreparingRebalance · 2 of 3.*waits for.*c2/);
  await lab.wait(30);
  await expect(page.locator(".card")).toHaveCount(2);
  await expect(page.locator(".departed")).toHaveCount(1);
});

test("a double click on Stop does not stop the next consumer too", async ({ open }) => {
  const lab = await open();
  await lab.call("play");
  await lab.button("Stop c1").dblclick({ delay: 300 });
  await lab.wait(10);
  expect(Object.keys((await lab.group()).members)).toEqual(["c2"]);
});

test("the working is taken step by step, beside the other assignors', for any rebalance", async ({ open, page }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  await lab.wait(5);
  await lab.click("See why");
  await expect(page.locator(".working .tally")).toHaveText(["3", "4", "2"]);
  const given = () =>
    page.locator(".in-use [data-goes-to]").evaluateAll((chips) => chips.map((chip) => chip.dataset.goesTo));
  for (const expected of [[], ["c1", "c1"], ["c1", "c1", "c2", "c2"], await lab.owners()]) {
    await lab.click("Step");
    expect(await given()).toEqual(expected);
  }
  await page.getByText("Every move").click();
  await expect(page.getByRole("row", { name: "orders-2" }).getByRole("cell")).toHaveText([
    "orders-2",
    "c1",
    "→ c2",
    "→ c3",
    "→ c3",
  ]);
  await lab.click("Earlier rebalance");
  await expect(page.locator(".working-heading strong")).toHaveText("Generation 1: c1, c2 joined");
});

test("range's skew, cooperative's rounds and KIP-848's target each show", async ({ open, page }) => {
  const lab = await open();
  await lab.call("load", RANGE_SKEW);
  await lab.wait(20);
  await lab.click("Assignment");
  await expect(page.locator("[data-assignor=range]")).toContainText("2 to 4 each");
  await expect(page.locator("[data-assignor=roundrobin]")).toContainText("2 to 3 each");
  for (const [assignor, strips] of [
    ["Cooperative", /Round 1.*Round 2/],
    ["KIP-848", /Target.*Current/],
  ]) {
    await lab.click(assignor);
    await lab.wait(40);
    await lab.click("+ Add consumer");
    await lab.wait(20);
    await expect(page.locator(".in-use")).toContainText(strips);
  }
});

test("several groups have a cursor each on one log, and their members in view", async ({ open, page }) => {
  const lab = await open();
  await lab.call("load", readFileSync("assets/scenarios/independent-groups.toml", "utf8"));
  await lab.call("seek", 1000);
  await expect(page.locator(".cursor-words")).toHaveText([/^b.* 100.*lag 900$/, /^a.* 500.*lag 500$/]);
  await lab.call("act", { add_consumer: { group: "b" } });
  await lab.wait(5);
  await expect(page.locator(".neighbour")).toHaveText("bc1P0");
});

test("records slide and markers glide between redraws", async ({ open }) => {
  const lab = await open();
  await lab.wait(60);
  const moving = await lab.element.evaluate(async (element) => {
    const moving = new Set();
    element.shadowRoot.addEventListener("transitionend", ({ target, propertyName }) => {
      if (propertyName === "transform" && target.closest(".tape")) moving.add(target.classList[0]);
    });
    await new Promise((rested) => setTimeout(rested, 1000));
    moving.clear();
    element.play();
    const deadline = performance.now() + 15_000;
    while (!(moving.has("cell") && moving.has("marker")) && performance.now() < deadline)
      await new Promise(requestAnimationFrame);
    return [...moving];
  });
  expect(moving).toEqual(expect.arrayContaining(["cell", "marker"]));
});
