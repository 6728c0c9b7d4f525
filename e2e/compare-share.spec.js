import { expect, test } from "./lab.js";

const SLOW = `version = 1
topics = [{ name = "orders", partitions = 2 }]
producers = [{ name = "checkout", topic = "orders", rate = 6, arrivals = "poisson", keys = 1000 }]
groups = [{ name = "billing", topics = ["orders"], consumers = 6, static = true, process_time = { p50 = "50ms", p99 = "2s" } }]
`;

const row = (page, name) => page.getByRole("row", { name }).locator("td strong");
const setting = (page) => page.locator("select[name=setting]");

async function compare(lab, page, scenario) {
  await lab.call("load", scenario);
  await page.getByRole("link", { name: "Compare" }).click();
}

test("a share group is offered beside a consumer group, with what it gains and what it gives up", async ({
  open,
  page,
}) => {
  await compare(await open(), page, SLOW);
  await page.setViewportSize({ width: 375, height: 667 });
  await setting(page).selectOption("type");
  await expect(page.locator(".findings")).toContainText("Finished out of order: 0 with type = Consumer group", {
    timeout: 60_000,
  });
  await expect(page.locator(".findings")).toContainText(/Latency, p99: at most .+ with type = Share group/);
  await expect(row(page, "Finished out of order")).toHaveText(["0", /^[1-9]/, /^[1-9]/]);
  await expect(page.locator(".method")).toContainText("share.acquire.mode = record_limit; max.poll.records = 1");
  await expect(page.locator(".assumed")).toContainText("no place for them: static = true.");
  await expect(page.locator(".legend")).toContainText("A stripe for each consumer");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test("a share group is compared by type, and is offered only the settings that it has", async ({ open, page }) => {
  await compare(await open(), page, SLOW.replace("static = true", 'type = "share"'));
  await expect(setting(page)).toHaveValue("type");
  await expect(setting(page).locator("option[value=assignor]")).toHaveCount(0);
  await setting(page).selectOption("share.acquire.mode");
  await expect(page.locator(".variant h3")).toHaveText(["batch_optimized", "record_limit"]);
  await expect(page.locator(".variant .refusal")).toHaveCount(0);
});
