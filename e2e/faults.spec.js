import { expect, set, test } from "./lab.js";

test("a setting that Kafka rejects is refused beside its field", async ({ open, page }) => {
  const lab = await open();
  const before = await lab.call("scenario");
  await lab.click("Settings");
  await page.getByText("Kafka settings").click();
  await set(page, "heartbeat.interval.ms", "50000");
  await expect(page.locator(".setting", { has: page.getByRole("alert") })).toContainText(/“50000”.*must be lower than/);
  expect(await lab.call("scenario")).toBe(before);
});

test("committing before processing loses the record in hand at a crash", async ({ open, page }) => {
  const lab = await open();
  await page.getByLabel("Commits").selectOption("before");
  await page.locator(".quick [name=process_time]").selectOption("2s");
  await lab.wait(10);
  await lab.click("Crash c1");
  await lab.wait(60);
  expect((await lab.group()).lost).toBeGreaterThan(0);
  await page.locator("[data-point=lost]").click();
  await expect(page.locator(".incidents")).toContainText("crashed");
});

test("a failing record is dead-lettered into a topic that appears", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Settings");
  await set(page, "on_error", "dead-letter");
  await page.keyboard.press("Escape");
  await lab.click("P0 of orders");
  await lab.click("Make it fail");
  await lab.wait(40);
  expect((await lab.group()).dead_lettered).toBe(1);
  await expect(page.locator("[data-point^='partition:orders.dlq'] .cell")).toHaveCount(1);
});

test("a frozen consumer is put out, and comes back", async ({ open }) => {
  const lab = await open();
  await lab.click("Details of c1");
  await lab.click("Freeze");
  await lab.wait(55);
  expect(Object.keys((await lab.group()).members)).toEqual(["c2"]);
  await lab.wait(30);
  expect((await lab.group()).member_count).toBe(2);
});

test("offsets can be reset only once the group is empty, and are then replayed", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Settings");
  await page.getByText("Offset reset and seek").click();
  await lab.click("Reset offsets");
  await expect(page.locator("form", { has: page.getByRole("alert") })).toContainText(/Reset offsets.*refused/is);
  await lab.wait(1);
  expect((await lab.group()).offsets.orders[0].committed).toBeGreaterThan(0);
  for (const name of ["Stop c1", "Stop c2"]) await lab.click(name);
  await lab.wait(5);
  const { processed } = await lab.group();
  await lab.click("Reset offsets");
  await lab.wait(1);
  await lab.click("Restart c1");
  await lab.wait(90);
  expect((await lab.group()).duplicates).toBe(processed);
});

test("an empty group's offsets expire, and it comes back past what it missed", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Examples");
  await lab.click("Offsets expire");
  await expect(page.locator(".tape")).toHaveCount(3);
  await lab.call("seek", 80_000);
  await expect(page.locator(".log")).toContainText("offsets expired");
  await expect(page.locator("[data-point=lag]")).toHaveText("0lag");
  await expect(page.locator(".rate")).toHaveText("1 record/s");
  await lab.call("seek", 100_000);
  expect((await lab.group()).skipped).toBeGreaterThanOrEqual(75);
});

test("commits arrive in __consumer_offsets, and compaction keeps one for each partition", async ({ open, page }) => {
  const lab = await open();
  await lab.wait(20);
  await lab.click("__consumer_offsets");
  const rows = page.locator("[data-point=offsets] tbody tr");
  await expect(rows.nth(12)).toContainText("(billing, orders,");
  await page.getByLabel("After compaction").check();
  await expect(rows).toHaveCount(6);
});

test("killing a leader moves its partitions and loses nothing acknowledged", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Brokers");
  const { leader } = (await lab.report()).topics.orders.partitions[0];
  await lab.click(`Crash: Broker ${leader}`);
  await lab.wait(30);
  const report = await lab.report();
  expect(report.topics.orders.partitions[0].leader).not.toBe(leader);
  expect(report.producers.checkout).toMatchObject({ acked_lost: 0, failed: 0 });
  await expect(page.locator(".role.bad").first()).toContainText("Out of sync");
  await lab.click(`Restart: Broker ${leader}`);
  await lab.wait(30);
  await expect(page.locator(".role.bad")).toHaveCount(0);
});

test("records that acks=1 loses with a leader are counted and explained", async ({ open, page }) => {
  const lab = await open();
  await lab.call("act", { configure_producer: { name: "checkout", config: { acks: 1 } } });
  await lab.click("Brokers");
  await lab.click("Slow: Broker 2");
  await lab.wait(10);
  await lab.click("Crash: Broker 1");
  await lab.wait(20);
  const lost = (await lab.report()).producers.checkout.acked_lost;
  await page.getByRole("button", { name: `${lost} lost by brokers` }).click();
  await expect(page.getByRole("dialog")).toContainText("from checkout vanished from the log");
});

test("killing the coordinator makes commits wait, and keeps the offsets", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Brokers");
  const committed = async () => (await lab.group()).offsets.orders[0].committed;
  const coordinator = page.locator(".broker", { hasText: "coordinator" });
  const [name, before] = [await coordinator.locator("strong").innerText(), await committed()];
  await lab.click(`Crash: ${name}`);
  await lab.wait(6);
  expect(await committed()).toBe(before);
  await lab.wait(40);
  await expect(coordinator.locator("strong")).not.toHaveText(name);
  expect(await committed()).toBeGreaterThan(before);
  expect(await lab.group()).toMatchObject({ state: "Stable", member_count: 2, lost: 0 });
});

test("a lost acknowledgement writes a record twice only without idempotence", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Details of checkout");
  await page.getByText("Kafka settings").click();
  for (const [idempotent, twice] of [
    ["true", false],
    ["false", true],
  ]) {
    await set(page, "enable.idempotence", idempotent);
    await lab.click("Lose the next acknowledgement");
    await lab.wait(40);
    expect((await lab.report()).producers.checkout.written_twice > 0).toBe(twice);
  }
  await expect(page.locator(".producer")).toContainText("written twice");
});

test("every kind of field shows the value in force after a change, a refusal and an undo", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Settings");
  const field = (name) => page.getByRole("dialog").locator(`.setting [name="${name}"]`);
  await set(page, "process_time", "2s");
  await set(page, "commit", "sync");
  await field("static").check();
  await set(page, "process_time", "soon");
  await expect(page.locator(".setting", { has: page.getByRole("alert") })).toContainText("Processing time");
  await expect(field("process_time")).toHaveValue("2s");
  await expect(page.getByLabel("Processing time", { exact: false }).first()).toHaveValue("2s");
  for (let change = 0; change < 3; change++) await lab.click("Undo");
  await expect(field("process_time")).toHaveValue("250ms");
  await expect(field("commit")).toHaveValue("auto");
  await expect(field("static")).not.toBeChecked();
  await expect(page.locator(".quick select").first()).toHaveValue("auto");
});

test("a record that the group has passed cannot be made to fail, and the offset stays as typed", async ({
  open,
  page,
}) => {
  const lab = await open();
  await lab.click("P1 of orders");
  const form = page.locator("form", { hasText: "Make it fail" });
  await lab.wait(10);
  await expect(form.getByLabel("Offset")).toHaveValue("");
  await form.getByLabel("Offset").fill("3");
  await lab.wait(10);
  await lab.click("Make it fail");
  await expect(form.getByRole("alert")).toContainText("“billing” has already passed offset 3");
  expect(await lab.call("scenario")).not.toContain("poison");
});

test("a large topic is offered more partitions than it has", async ({ open, page }) => {
  const lab = await open();
  await lab.call("load", 'version = 1\ntopics = [{ name = "wide", partitions = 250 }]');
  await lab.click("Topics");
  await lab.click("wide");
  await lab.click("Add partitions");
  await expect(page.locator(".map-heading .count")).toHaveText("500 partitions");
});

test("the settings go by the client's own names, and what it would refuse is said beside the field", async ({
  open,
  page,
}) => {
  const lab = await open();
  await lab.click("Details of checkout");
  await page.getByText("Kafka settings").click();
  const field = (name) => page.getByRole("dialog").locator(`.setting [name="${name}"]`);
  await set(page, "linger.ms", "2000");
  await set(page, "client", "sarama");
  await expect(field("Producer.Flush.Frequency")).toHaveValue("2s");
  await expect(field("Producer.RequiredAcks")).toHaveValue("WaitForLocal");
  await expect(field("delivery.timeout.ms")).toHaveCount(0);
  await set(page, "Producer.Idempotent", "true");
  await expect(page.locator(".setting", { has: page.getByRole("status") })).toContainText(
    /^Producer.Idempotent.*would refuse to start/,
  );
  await set(page, "client", "librdkafka");
  await expect(field("queue.buffering.max.ms")).toHaveValue("2000");
  await expect(field("sticky.partitioning.linger.ms")).toHaveValue("4000");
});
