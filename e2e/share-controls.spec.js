import AxeBuilder from "@axe-core/playwright";
import { expect, set, test } from "./lab.js";

const SCENARIO = `version = 1
topics = [{ name = "orders", partitions = 1, records = 4 }]
timeline = [{ at = "0s", poison = { topic = "orders", partition = 0, offset = 0, fails = true } }]
[[groups]]
name = "billing"
type = "share"
topics = ["orders"]
consumers = 2
commit = "sync"
config.share.auto.offset.reset = "earliest"`;

const button = (page, name) => page.getByRole("button", { name, exact: true });

async function start(open) {
  const lab = await open();
  await lab.call("load", SCENARIO);
  await lab.call("seek", 20000);
  return lab;
}

test("a share group is chosen when adding a group, and has no assignor to choose", async ({ open, page }) => {
  const lab = await open();
  await expect(button(page, "Rebalance")).toBeVisible();
  await button(page, "More").click();
  await button(page, "Add a topic, producer or group").click();
  await page.getByLabel("Type").selectOption("share");
  await button(page, "Add group").click();
  await expect(page.locator(".group .name").first()).toHaveText("audit");
  for (const name of ["Rebalance", "Sticky", "__consumer_offsets"]) await expect(button(page, name)).toHaveCount(0);
  await lab.call("seek", 30000);
  await button(page, "Describe").click();
  await expect(page.locator("pre").first()).toContainText(
    /kafka-share-groups --describe --group audit\s+GROUP +TOPIC +PARTITION +START-OFFSET +LAG/,
  );
});

for (const [subject, opener] of [
  ["group", "Settings"],
  ["consumer", "Details of c1"],
]) {
  test(`every form and choice in the settings of a share ${subject} is taken`, async ({ open, page }) => {
    await start(open);
    await button(page, opener).click();
    const drawer = page.locator(".drawer");
    await drawer.locator("details").evaluateAll((sections) => sections.forEach((section) => (section.open = true)));
    await expect(drawer).not.toContainText(/next commit|assignment\.strategy|Static|Seek|Pause|assign\(\)/);
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    for (const name of ["commit", "on_error", "share.acquire.mode"]) {
      const select = drawer.locator(`select[name="${name}"]`);
      for (const value of await select
        .locator("option")
        .evaluateAll((options) => options.map((option) => option.value))) {
        await select.selectOption(value);
        await expect(select).toHaveValue(value);
      }
    }
    for (const form of await drawer.locator("form button").allTextContents()) {
      if (["Delete the group", "Remove the consumer", "Reset offsets"].includes(form)) continue;
      await button(drawer, form).click();
      await expect(drawer.locator(".refusal"), form).toHaveCount(0);
    }
    await expect(drawer.locator('[name="share.delivery.count.limit"]')).toHaveCount(subject === "group" ? 1 : 0);
  });
}

test("a lock that the brokers do not allow is refused beside its field", async ({ open, page }) => {
  await start(open);
  await button(page, "Settings").click();
  await page.getByText("Kafka settings").click();
  await set(page, "share.record.lock.duration.ms", "2000");
  await expect(page.locator(".refusal")).toContainText("must be from 15000 to 60000");
});

test("a release opens with its fields, and the code makes it", async ({ open, page }) => {
  await start(open);
  await button(page, "Code").click();
  await expect(page.locator(".listing")).toContainText("answer = RELEASE;");
  await button(page, "Protocol").click();
  await page.getByRole("button", { name: /RELEASE P0 offset 0 \+ ACCEPT P0 offsets 1–3/ }).click();
  await expect(page.locator(".wire-fields")).toContainText(/acknowledgement_batches\s*orders-0: 0 RELEASE/);
});
