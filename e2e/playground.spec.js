import { expect, test } from "./lab.js";

const shares = (group) => Object.values(group.members).map((member) => (member.orders ?? []).join(" "));

test("records flow from the first moment, and stop while paused", async ({ open, page }) => {
  const lab = await open();
  await expect(page.locator(".partition")).toHaveCount(6);
  expect((await lab.report()).time_ms).toBe(12_000);
  const before = (await lab.group()).processed;
  await lab.click("Play");
  await expect.poll(async () => (await lab.group()).processed).toBeGreaterThan(before + 3);
  await lab.click("Pause");
  const paused = await lab.report();
  await page.waitForTimeout(300);
  expect(await lab.report()).toEqual(paused);
  const lags = Object.values(paused.groups.billing.offsets.orders).map((partition) => String(partition.lag));
  await expect(page.locator(".partition .lag")).toHaveText(lags);
});

test("a new consumer gets its share under each assignor", async ({ open, page }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  await lab.wait(8);
  expect(shares(await lab.group())).toEqual(["0 1", "2 3", "4 5"]);
  expect(await lab.owners()).toEqual(["c1", "c1", "c2", "c2", "c3", "c3"]);
  await expect(page.locator(".wire")).toHaveCount(6);
  const assignors = {
    "Round-robin": "roundrobin",
    Sticky: "sticky",
    Cooperative: "cooperative-sticky",
    "KIP-848": "uniform",
  };
  for (const [button, assignor] of Object.entries(assignors)) {
    await lab.click(button);
    await lab.wait(30);
    const group = await lab.group();
    expect(group).toMatchObject({ assignor, state: "Stable", member_count: 3, idle: 0 });
    if (button !== "KIP-848") expect(shares(group)).toEqual(["0 3", "1 4", "2 5"]);
    await expect(lab.button(button)).toHaveAttribute("aria-pressed", "true");
  }
});

test("a rebalance can be stepped through, and ends by saying what moved", async ({ open, page }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  const states = new Set();
  while ((await lab.group()).rebalances < 2) {
    await lab.click("Next event");
    states.add((await lab.group()).state);
  }
  expect([...states]).toEqual(expect.arrayContaining(["PreparingRebalance", "CompletingRebalance"]));
  await lab.wait(1);
  await expect(page.locator(".log")).toContainText("3 of 6 partitions moved");
  const now = (await lab.report()).time_ms;
  await lab.click("Previous event");
  expect((await lab.report()).time_ms).toBeLessThan(now);
});

test("a stop hands over at once, and a crash only when the session expires", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Stop c2");
  await lab.wait(5);
  expect(await lab.group()).toMatchObject({ member_count: 1, duplicates: 0 });
  await lab.click("Restart c2");
  await lab.wait(9);
  await lab.click("Crash c2");
  await lab.wait(20);
  expect((await lab.group()).member_count).toBe(2);
  await expect(page.locator(".wire.unread")).toHaveCount(3);
  await lab.click("Skip the wait");
  await lab.wait(30);
  const group = await lab.group();
  expect(group).toMatchObject({ member_count: 1, lost: 0 });
  expect(group.duplicates).toBeGreaterThan(0);

  await page.locator("[data-point=duplicates]").click();
  await expect(page.getByRole("dialog")).toContainText("crashed");
  await page.locator(".incidents button").first().click();
  await expect(page.locator(".story")).toContainText(/c2.*c1/s);
});

test("a key's hash chooses its partition", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Send a record…");
  await page.getByLabel("Key", { exact: true }).first().fill("<b>user_123</b>");
  await lab.click("Send");
  await expect(page.locator(".result")).toContainText(/<b>user_123<\/b>.*P\d/s);
  await expect(page.locator(".result b")).toHaveCount(0);
});

test("topics, producers, groups and partitions come and go", async ({ open, page }) => {
  const lab = await open();
  await lab.click("+ Partition");
  for (const kind of ["topic", "producer", "group"]) {
    await lab.more("Add a topic, producer or group");
    await lab.click(`Add ${kind}`);
  }
  await lab.wait(20);
  expect((await lab.group()).offsets.orders[6].owner).toBe("c2");
  expect(Object.keys((await lab.group("audit")).members.c1)).toEqual(["orders", "payments"]);
  await expect(page.locator(".partition")).toHaveCount(10);
  for (const [opener, removal] of [
    ["Settings", "Delete the group"],
    ["Details of shop", "Remove the producer"],
    ["Details of payments", "Delete the topic"],
  ]) {
    await lab.click(opener);
    await lab.click(removal);
    await page.keyboard.press("Escape");
  }
  const { topics, producers, groups } = await lab.report();
  expect([topics, producers, groups].map(Object.keys)).toEqual([["orders"], ["checkout"], ["billing"]]);
});

test("a faster producer and a slower consumer make lag grow", async ({ open, page }) => {
  const lab = await open();
  await page.getByLabel("Records a second from checkout").press("ArrowRight");
  await page.locator(".quick [name=process_time]").selectOption("1s");
  await lab.wait(100);
  expect((await lab.report()).producers.checkout.sent).toBeGreaterThan(640);
  await expect(page.locator("[data-point=lag]")).toContainText("growing");
  await lab.click("Describe");
  await expect(page.locator("[data-point=describe]")).toContainText(/CURRENT-OFFSET.*billing +orders/s);
});

test("the buttons and keys rebalance, change speed and reset", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Rebalance");
  await lab.wait(5);
  await page.keyboard.press("a");
  await lab.wait(5);
  expect(await lab.group()).toMatchObject({ rebalances: 3, member_count: 3 });
  await page.getByLabel("Speed", { exact: true }).selectOption("100");
  await lab.click("Play");
  await expect(page.locator(".clock")).toHaveText(/^([3-9]|\d\d+):/);
  await lab.click("Pause");
  await lab.click("Start again");
  expect(await lab.report()).toMatchObject({ time_ms: 12_000, groups: { billing: { member_count: 2 } } });
});

test("a large group shows its worst partitions, and search reaches any other", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Examples");
  await lab.click("A thousand partitions");
  await expect(page.locator(".map")).toBeVisible();
  await lab.call("seek", 9000);
  const [name, topic] = Object.entries((await lab.report()).topics).at(-1);
  const wanted = `${name}-${Object.keys(topic.partitions).at(-1)}`;
  await page.getByRole("searchbox").fill(wanted);
  await page.locator(".partition button").first().click();
  await expect(page.getByRole("dialog", { name: wanted })).toContainText("Owner");
  await page.getByRole("searchbox").fill("c177");
  await expect(page.locator(".card").first()).toHaveAttribute("data-point", "consumer:c177");
});

test("a clicker steps from event to event, and stays where none is coming", async ({ open, page }) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  const lab = await open();
  const before = (await lab.report()).time_ms;
  await page.keyboard.press("PageDown");
  await expect(page.locator(".no-event")).toContainText("No event in the next");
  expect((await lab.report()).time_ms).toBe(before);
  await page.keyboard.press("PageUp");
  await expect.poll(async () => (await lab.report()).time_ms).toBeLessThan(before);
  await expect(page.locator(".no-event")).toHaveCount(0);
});

test("a speed is chosen with or without slowing down for rebalances", async ({ open, page }) => {
  await open();
  const speed = page.getByLabel("Speed", { exact: true });
  await expect(speed.locator("optgroup:has(:checked)")).toHaveAttribute("label", "Slowing down for rebalances");
  await speed.selectOption("2 even");
  await expect(speed.locator("optgroup:has(:checked)")).toHaveAttribute("label", "At an even pace");
});

test("a total's label agrees with its number", async ({ open, page }) => {
  const lab = await open();
  const scenario = (count) => `version = 1
    topics = [{ name = "t", partitions = 1, records = ${count} }]
    groups = [{ name = "g", topics = ["t"], consumers = [{ name = "c1", owns.t = [0] }], committed.t = [0] }]
    timeline = [{ at = "1s", seek = { group = "g", topic = "t", to = "earliest" } }]`;
  for (const [count, text] of [
    [1, "1duplicate"],
    [2, "2duplicates"],
  ]) {
    await lab.call("load", scenario(count));
    await lab.call("seek", 4000);
    await expect(page.locator("[data-point=duplicates]")).toHaveText(text);
  }
});
