import AxeBuilder from "@axe-core/playwright";
import { readFileSync } from "node:fs";
import { expect, set, test } from "./lab.js";

const scenario = (settings = "", view = "") => `version = 1
view = { ${view} }
cluster.config.group.initial.rebalance.delay.ms = 0
topics = [{ name = "orders", partitions = 3, records = 30 }]
[[groups]]
name = "billing"
topics = ["orders"]
consumers = 1
committed.orders = [0, 0, 0]
process_time = "2s"
${settings}`;

async function start(open, settings, view) {
  const lab = await open();
  await lab.call("load", scenario(settings, view));
  await lab.call("seek", 3000);
  return lab;
}

/** The text of the line that each chip is drawn on. */
function places(page) {
  return page.locator(".listing").evaluate((listing) => {
    const middle = (one) => one.getBoundingClientRect().top + one.getBoundingClientRect().height / 2;
    const lineAt = (pin) =>
      [...listing.querySelectorAll(".line")].find((line) => Math.abs(middle(line) - middle(pin)) < 3);
    return Object.fromEntries(
      [...listing.querySelectorAll(".pin")].map((pin) => [
        pin.textContent,
        lineAt(pin)?.firstChild?.textContent.trim(),
      ]),
    );
  });
}

const section = (page, name) => page.getByRole("dialog").getByText(name, { exact: true }).click();
const submit = async (page, button, value) => {
  const form = page.locator("form", { has: page.getByRole("button", { name: button, exact: true }) });
  await form.locator("input").fill(value);
  await form.getByRole("button").click();
};

test("the code stays open beside the tapes, with each goroutine on its own line", async ({ open, page }) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  const lab = await start(open, 'client = "sarama"\ncommit = "sync"');
  await expect(page.locator(".code")).toHaveCount(0);
  await lab.click("Code");
  for (const part of [".listing", ".goroutines", ".topic", ".card"])
    await expect(page.locator(part)).toBeInViewport({ ratio: 1 });
  const [code, tapes, listing] = [
    await page.locator(".code").boundingBox(),
    await page.locator(".topic").boundingBox(),
    await page.locator(".lines").boundingBox(),
  ];
  expect(code.x + code.width).toBeLessThan(tapes.x);
  await expect(page.locator(".goroutines tr", { hasText: "waiting in channel" }).locator("td")).toHaveText([
    "28",
    "28",
    "28",
  ]);

  await lab.call("act", { delay_commit: { group: "billing", name: "c1", by: "1s" } });
  await lab.call("seek", 4500);
  await expect
    .poll(() => places(page))
    .toMatchObject({ c1: expect.stringContaining("group.Consume"), P0: "session.Commit()" });
  await expect(page.locator(".goroutines .ahead").first()).toHaveText("2");
  expect((await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze()).violations).toEqual([]);
  await lab.call("seek", 6000);
  await expect.poll(() => places(page)).toMatchObject({ P0: "process(msg)", P1: "process(msg)", P2: "process(msg)" });
  expect(await page.locator(".lines").boundingBox()).toEqual(listing);
  await expect(page.locator("select[name=commit] option:checked")).toHaveText("Commit()");
  await lab.click("Close the code");
  await expect(page.locator(".code")).toHaveCount(0);
  await expect(page.getByRole("button", { name: "Code", exact: true })).toBeFocused();
});

test("the code follows the consumer that is chosen, in its client's words", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Details of c2");
  await section(page, "Application");
  await set(page, "client", "spring");
  await lab.wait(10);
  await lab.click("Show its code");
  await expect(page.locator(".listing")).toContainText('@KafkaListener(topics = "orders")');
  await page.getByLabel("Whose code").selectOption("c1");
  await expect(page.locator(".listing")).toContainText('consumer.subscribe(List.of("orders"));');
});

test("a figure has the code when its scenario lists it, and nothing overflows on a phone", async ({ page, site }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await page.route("**/with-code.toml", (route) =>
    route.fulfill({ body: scenario('client = "sarama"', 'start = "3s", panels = ["code"]') }),
  );
  await page.goto(`${site.url}embed.html?src=with-code.toml&paused`);
  await expect.poll(() => places(page)).toMatchObject({ P2: "process(msg)" });
  await expect(page.getByRole("button", { name: "Close the code" })).toHaveCount(0);
  expect(await page.locator(".listing").evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);
});

test("tries are counted, keep their other fields when one changes, and can be removed", async ({ open, page }) => {
  const lab = await start(open, 'client = "librdkafka"\non_error = "dead-letter"');
  await lab.click("Settings");
  await section(page, "Retries");
  await lab.click("Limit the retries");
  await set(page, "attempts", "2");
  await set(page, "backoff", "30s");
  await set(page, "multiplier", "0");
  await expect(page.getByRole("alert")).toContainText("“0” was not accepted");
  await page.locator("[name=pause]").click();
  expect(await lab.call("scenario")).toMatch(/attempts = 2,.*backoff = "30s",.*pause = true/);
  await lab.call("act", { poison: { topic: "orders", partition: 0, offset: 3, fails: true } });
  await lab.wait(30);
  expect((await lab.group()).dead_lettered).toBe(0);
  await lab.wait(200);
  expect((await lab.group()).dead_lettered).toBe(1);
  await lab.click("Remove the retry policy");
  await expect(page.locator("[name=attempts]")).toHaveCount(0);
});

test("a paused partition is marked on its tape, its chip and the saved picture", async ({ open, page }) => {
  const lab = await open();
  const position = async () => (await lab.group()).offsets.orders[1].position;
  await lab.click("P1 of orders");
  await lab.click("Pause this partition");
  await lab.wait(2);
  const stopped = await position();
  await lab.wait(10);
  expect(await position()).toBe(stopped);
  await expect(page.locator("[data-chip]:has(.sign)")).toHaveAttribute("data-chip", "orders-1");
  await expect(page.locator(".partition:has(.sign)")).toHaveAttribute("data-point", "partition:orders:1");
  await lab.click("Share");
  const [file] = await Promise.all([page.waitForEvent("download"), lab.click("SVG")]);
  expect(readFileSync(await file.path(), "utf8").match(/sign paused/g)).toHaveLength(2);

  await page.keyboard.press("Escape");
  await lab.click("Details of c1");
  await lab.click("Resume reading");
  await lab.wait(10);
  expect(await position()).toBeGreaterThan(stopped);
  await lab.click("Pause reading");
  await expect(page.locator(".partition:has(.sign)")).toHaveCount(3);
});

test("a pattern takes in a topic that is added later, and sarama is offered none", async ({ open, page }) => {
  const lab = await start(open, "config.metadata.max.age.ms = 5000\nconfig.max.poll.records = 1");
  await lab.click("Settings");
  await section(page, "Subscription");
  await lab.click("Subscribe by pattern");
  await lab.click("Add a topic");
  await lab.wait(20);
  expect(Object.keys((await lab.group()).members.c1)).toEqual(["orders", "orders-eu"]);

  await lab.click("Settings");
  await section(page, "Subscription");
  await lab.click("Subscribe by name");
  await expect(page.getByRole("button", { name: "Subscribe by pattern" })).toBeVisible();
  await set(page, "client", "sarama");
  await expect(page.getByRole("button", { name: "Subscribe by pattern" })).toHaveCount(0);
});

test("a consumer with assign() reads beside the group, and is never drawn as a member", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Settings");
  await section(page, "Subscription");
  await submit(page, "Add a consumer with assign()", "orders");
  await expect(page.getByRole("alert")).toContainText("such as orders-0");
  await submit(page, "Add a consumer with assign()", "orders-0, orders-4");
  await lab.click("Rebalance");
  await lab.wait(12);
  expect(Object.keys((await lab.group()).members)).toEqual(["c1", "c2"]);
  await expect(page.locator(".card:has(.outsider)")).toHaveAttribute(
    "aria-label",
    /^c3: orders-0, orders-4; not a member/,
  );
  await lab.click("Assignment");
  await expect(page.locator(".workings")).toContainText("c2");
  await expect(page.locator(".workings")).not.toContainText("c3");
  await lab.click("Protocol");
  await expect(page.locator(".scene .legend")).toContainText("assign(), not a member");
});

test("only a sarama handler can ignore its session's end, which holds a rebalance up", async ({ open, page }) => {
  const lab = await start(open);
  const habit = page.locator("[name=ignores_session_end]");
  await lab.click("Settings");
  await section(page, "Commits and threads");
  await expect(habit).toHaveCount(0);
  await lab.call("load", scenario('client = "sarama"'));
  await lab.call("seek", 3000);
  await lab.click("Settings");
  await section(page, "Commits and threads");
  await habit.click();
  await lab.click("+ Add consumer");
  await lab.wait(15);
  expect((await lab.group()).state).toBe("PreparingRebalance");
  await lab.click("Code");
  await expect(page.locator(".listing")).toContainText("for msg := range claim.Messages()");
});

test("the code panel names Go, and switches the group to it", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Code");
  await page.getByLabel("The group's library").selectOption({ label: "sarama (Go)" });
  await lab.wait(15);
  await expect(page.locator(".panel.code")).toContainText("ConsumeClaim");
});
