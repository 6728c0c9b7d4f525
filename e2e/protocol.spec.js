import { readFileSync } from "node:fs";
import { expect, offsetlab, test } from "./lab.js";

/** The diagram as a screen reader is told it. */
const lines = (page) => page.locator(".step > button").evaluateAll((all) => all.map((one) => one.ariaLabel));
const line = (page, text) => page.locator(".exchange").getByRole("button", { name: text });

async function afterJoin(open) {
  const lab = await open();
  await lab.click("Protocol");
  await lab.click("+ Add consumer");
  await lab.wait(20);
  return lab;
}

test("a click on a message goes to its moment and explains its fields", async ({ open, page }) => {
  const lab = await afterJoin(open);
  const before = await lines(page);
  await expect(page.locator(".step").last()).toBeInViewport();
  const message = line(page, "SyncGroup, with the assignment").last();
  const [, minutes, seconds] = (await message.getAttribute("aria-label")).match(/^(\d+):([\d.]+)/);
  await message.click();

  const details = page.getByRole("dialog", { name: "SyncGroup request" });
  await expect(details).toContainText("c3: P4–P5");
  await expect(details).toContainText("Only the leader fills this in.");
  await expect(page.locator(".coordinator")).toContainText("CompletingRebalance");
  expect((await lab.report()).time_ms).toBe(Math.round((minutes * 60 + Number(seconds)) * 1000));
  await expect(message).toBeInViewport();
  // The later lines stay where they were.
  const after = await lines(page);
  expect(after.map((text) => text.replace(" (still to come)", ""))).toEqual(before);
  expect(after.at(-1)).toContain("still to come");
});

test("routine messages fold away until they are asked for", async ({ open, page }) => {
  await afterJoin(open);
  await expect(line(page, /heartbeats and \d+ commits/).last()).toBeVisible();
  await expect(line(page, "Heartbeat: OK")).toHaveCount(0);
  await page.getByLabel("Heartbeats and commits").check();
  await expect(line(page, "Heartbeat: OK").last()).toBeVisible();
  await expect(line(page, "heartbeats and")).toHaveCount(0);
});

test("the keyboard goes through the diagram, which is one stop", async ({ open, page }) => {
  await afterJoin(open);
  const [rows, stop] = [page.locator(".step > button"), page.locator(".step > button[tabindex='0']")];
  await stop.press("Home");
  await page.keyboard.press("ArrowDown");
  await expect(rows.nth(1)).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(rows.nth(1)).toBeFocused();
  await expect(stop).toHaveCount(1);
});

test("Copy as Mermaid gives what the command line gives", async ({ open, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const lab = await open();
  await lab.click("Protocol");
  await lab.call("seek", 12_345);
  await lab.click("Copy as Mermaid");
  await expect(page.locator(".protocol-tools")).toContainText("Copied.");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toBe(offsetlab(["trace", "assets/scenarios/opening.toml", "--until", "12345ms"]));
});

test("a JoinGroup travels from the newcomer's card to the coordinator", async ({ open }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  const { heights, card, desk, name, covered } = await lab.element.evaluate(async (lab) => {
    const root = lab.shadowRoot;
    const find = () => root.querySelector(".parcel[data-name=JoinGroup]:not(.back)");
    lab.play();
    while (!find()) await new Promise(requestAnimationFrame);
    lab.pause();
    const [parcel, middle] = [find(), (box) => box.top + box.height / 2];
    const [trip] = parcel.getAnimations();
    const heights = [1, 300, 599].map((time) => {
      trip.currentTime = trip.effect.getTiming().delay + time;
      return middle(parcel.getBoundingClientRect());
    });
    const box = (selector) => root.querySelector(selector).getBoundingClientRect();
    const tag = parcel.nextElementSibling;
    const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const covered = [...root.querySelectorAll(".card, .card button")]
      .filter((one) => meets(one.getBoundingClientRect(), tag.getBoundingClientRect()))
      .map((one) => one.dataset.point);
    return {
      name: tag.textContent,
      covered,
      heights,
      card: middle(box("[data-point='consumer:c3']")),
      desk: box(".coordinator").bottom,
    };
  });
  expect([name, covered]).toEqual(["JoinGroup", ["consumer:c3"]]);
  expect(Math.abs(heights[0] - card)).toBeLessThan(6);
  expect(heights[1]).toBeLessThan(card - 30);
  expect(Math.abs(heights[2] - desk)).toBeLessThan(6);
});

test("a consumer is cut off from its menu, is expelled, and comes back", async ({ open, page }) => {
  const lab = await open();
  await expect(page.locator(".severed")).toHaveCount(0);
  await lab.click("Details of c2");
  await page.getByLabel("Disconnect from").selectOption("coordinator");
  await lab.click("Disconnect");
  await page.keyboard.press("Escape");
  await expect(page.locator(".severed")).toHaveCount(1);
  await lab.wait(55);
  expect((await lab.group()).member_count).toBe(1);
  await lab.click("Protocol");
  await expect(line(page, "The session of c2 expires")).toHaveCount(1);
  await expect(line(page, "held up").first()).toBeAttached();
  await lab.wait(30);
  await expect(page.locator(".severed")).toHaveCount(0);
  expect((await lab.group()).member_count).toBe(2);
});

test("a large group's members share a lane", async ({ open, page }) => {
  const lab = await open();
  await lab.call("load", readFileSync("assets/scenarios/large.toml", "utf8"));
  await lab.click("Protocol");
  await lab.click("+ Add consumer");
  await lab.wait(12);
  await expect(page.locator(".protocol > svg .face")).toHaveCount(3);
  await expect(page.locator(".protocol .crowd")).toHaveText(/\d+ others/);
});
