import { readFileSync } from "node:fs";
import { expect, figure, offsetlab, test } from "./lab.js";
import { serve } from "./serve.js";

const sample = (name) => readFileSync(`crates/import/tests/pastes/${name}`, "utf8");
const box = (page) => page.getByRole("textbox", { name: "Tool output and consumer settings" });
const finding = (page, title) => page.locator(".finding", { hasText: title });

test("a paste leads to a diagnosis, a comparison and back", async ({ open, page }) => {
  const lab = await open("#import");
  await lab.click("Try an example");
  await expect(page.locator(".summary")).toContainText("billing: 2 members, 6 partitions in 1 topic, lag 4,350");
  await expect(finding(page, "session-timeout-ms has no effect")).toContainText("45");
  await finding(page, "is hot").getByRole("button", { name: "Try the fix" }).click();
  await expect(page.locator(".findings li").first()).toBeVisible();
  await expect(page.getByRole("table")).toContainText("Peak lag");
  await page.goBack();
  await finding(page, "is hot").getByRole("button", { name: "Show me" }).click();
  await expect(page.getByText("still has one reader")).toBeVisible();
});

test("an imported group is compared from its present size, by lag", async ({ open, page }) => {
  const lab = await open("#import");
  await lab.click("Try an example");
  await lab.click("Compare settings");
  await expect(page.locator(".variant h3")).toHaveText(["2", "3", "4", "6"]);
  await expect(page.locator(".cautions")).toContainText("begins with a backlog of 4,35", { timeout: 60_000 });
  await expect(page.locator("tbody th").first()).toHaveText("Lag at the end");
});

test("a pasted log is drawn, named and reproduced, and its fix is compared", async ({ open, page }) => {
  const lab = await open("#import");
  await box(page).fill(readFileSync("crates/import/tests/logs/l01-java-poll-eviction.log", "utf8"));
  await expect(page.locator(".generations text")).toHaveText(["11", "13", "15"]);
  await expect(page.locator(".tenure .stay")).toHaveCount(3);
  await expect(page.locator(".tenure .exit.overrun")).toHaveCount(2);
  await page.getByText("Event by event").click();
  await expect(page.getByRole("listitem").filter({ hasText: "09:05:00" })).toContainText("poll came too late");
  const overrun = finding(page, "missed max.poll.interval.ms and left twice");
  await overrun.getByRole("button", { name: "Reproduce it" }).click();
  await expect(page.getByText(/As in the log, consumer-label-printer-1 takes 400\ss/)).toBeVisible();
  await lab.call("pause");
  const group = async (time) => (await lab.call("seek", time), (await lab.report()).groups["label-printer"]);
  expect(await group(310_000)).toMatchObject({ member_count: 1, duplicates: 0 });
  expect(await group(320_000)).toMatchObject({ member_count: 0 });
  expect((await group(900_000)).duplicates).toBeGreaterThan(0);
  expect(await lab.call("scenario")).not.toContain("example.com");
  await page.goBack();
  await overrun.getByRole("button", { name: "Try the fix" }).click();
  await expect(page.getByRole("table")).toContainText("Rebalances");
});

test("on a phone, a timeline and a finding's figures stay inside their panel in both languages", async ({
  open,
  page,
}) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const lab = await open("#import");
  const run = "conformance/logs/backlog.java.4.4";
  await box(page).fill(["broker.log", "describe.txt"].map((file) => readFileSync(`${run}/${file}`, "utf8")).join(""));
  for (const [language, heading] of [
    ["en", "In the paste"],
    ["ru", "Что видно в тексте"],
  ]) {
    await lab.element.evaluate((element, language) => element.setAttribute("lang", language), language);
    await expect(page.getByText(heading).first()).toBeVisible();
    await expect(page.locator(".tenure")).toHaveCount(3);
    const spills = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent);
    expect(await page.locator(".evidence td, .evidence thead th, .chronicle, .finding").evaluateAll(spills)).toEqual(
      [],
    );
  }
});

test("the importer starts in a page of another origin", async ({ page, site }) => {
  const pages = {
    "/index.html": `<!doctype html><script type="module" src="${site.url}offset-lab.js"></script><offset-lab app></offset-lab>`,
  };
  const host = await serve({}, { pages });
  await page.goto(`${host.origin}/#import`);
  await figure(page).click("Try an example");
  await expect(page.locator(".summary")).toContainText("billing");
  host.close();
});

test("the group runs from its own offsets and owners, as the command line has it", async ({ open, page }) => {
  const text = sample("d01-modern-two-topics.txt");
  const lab = await open("#import");
  await box(page).fill(text);
  await page.locator("input[name=rate]").fill("7");
  await expect(page.locator(".assumptions")).toContainText("yours");
  await lab.click("Run this group");
  await expect(page.locator(".tape").first()).toBeVisible();
  await lab.call("pause");
  await lab.call("seek", 20_000);
  const scenario = offsetlab(["import", "--assume", "rate=7"], text);
  const report = await lab.report();
  expect(report).toEqual(JSON.parse(offsetlab(["run", "-", "--until", "20s", "--json"], scenario)));
  expect(Object.values(report.groups)).toMatchObject([{ state: "Stable", rebalances: 0 }]);
});

test("the number of consumers that clears the lag is simulated", async ({ open, page }) => {
  const lab = await open("#import");
  await lab.click("Try an example");
  await lab.click("Simulate");
  await expect(page.locator(".result")).toContainText("No number of consumers clears the lag");
  await page.locator("input[name=process_time]").fill("30ms");
  await lab.click("Simulate");
  await expect(page.locator(".result")).toContainText(/\d consumers? clears? the lag within 10/);
});

test("secrets stay out of everything, and a shared run has no real names", async ({ open, page, site, browser }) => {
  const requests = [];
  page.context().on("request", (request) => requests.push(request));
  const secrets = JSON.parse(sample("c01-java-consumer.expected.json")).must_not_contain;
  const lab = await open("#import");
  await box(page).fill(`${sample("d01-modern-two-topics.txt")}\n${sample("c01-java-consumer.properties")}`);
  await expect(page.locator(".account")).toContainText("left unread");
  const said = await page.locator(".account, .assumptions, .caveats, .finding").allInnerTexts();
  await lab.click("Run this group");
  await lab.click("Share");
  const kept = [
    ...said,
    await lab.call("scenario"),
    await page.evaluate(() => JSON.stringify({ ...localStorage, ...sessionStorage })),
  ].join();
  expect(secrets.length).toBeGreaterThan(0);
  expect(secrets.filter((secret) => kept.includes(secret))).toEqual([]);
  expect(requests.filter((request) => request.method() !== "GET" || !request.url().startsWith(site.url))).toEqual([]);

  const own = await lab.report();
  const link = await page.getByRole("dialog").locator("input[readonly], textarea[readonly]").first().inputValue();
  const theirs = await open(link.slice(link.indexOf("#")), await browser.newPage());
  const shared = await theirs.call("scenario");
  expect([...Object.keys(own.groups), ...Object.keys(own.topics)].filter((name) => shared.includes(name))).toEqual([]);
  expect(Object.values((await theirs.report()).groups)[0].member_count).toBe(Object.values(own.groups)[0].member_count);
});

test("text that is no paste is refused, and the importer is fetched only here", async ({ open, page }) => {
  const fetched = [];
  page.context().on("request", (request) => fetched.push(request.url()));
  await open();
  expect(fetched.filter((url) => url.includes("import"))).toEqual([]);
  await page.getByRole("link", { name: "Import" }).click();
  await box(page).fill("<b>Dear colleague</b>, the lag is up again.");
  await expect(page.getByRole("alert")).toContainText("Nothing here was recognised");
  await expect(box(page)).toHaveValue(/Dear colleague/);
});

test("a declined format is named once", async ({ open, page }) => {
  await open("#import");
  await box(page).fill("const consumer = kafka.consumer({ groupId: 'billing' })");
  await expect(page.getByRole("alert")).toContainText("kafkajs settings are not read");
  await expect(page.getByText("kafkajs settings are not read")).toHaveCount(1);
});

test("on a phone, a finding's run and its comparison open at their top", async ({ open, page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const lab = await open("#import");
  await box(page).fill(readFileSync("crates/import/tests/logs/l01-java-poll-eviction.log", "utf8"));
  await lab.click("Reproduce it");
  await expect(page.getByText("As in the log")).toBeInViewport();
  await page.goBack();
  await lab.click("Try the fix");
  await expect(page.getByRole("table")).toContainText("Rebalances");
  await expect(page.locator("header").first()).toBeInViewport();
});
