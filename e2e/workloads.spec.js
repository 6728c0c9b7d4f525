import { readFileSync } from "node:fs";
import { clipped, expect, offsetlab, set, test } from "./lab.js";

const example = (name) => readFileSync(`assets/scenarios/${name}.toml`, "utf8");
const unfold = (page, section) => page.getByRole("dialog").getByText(section, { exact: true }).click();

/** Fills in the form that has this button, and sends it. */
async function submit(page, button, answers = {}) {
  const form = page.locator("form", { has: page.getByRole("button", { name: button, exact: true }) });
  for (const [name, value] of Object.entries(answers)) await form.locator(`[name=${name}]`).fill(value);
  await form.getByRole("button").click();
}

for (const [screen, viewport] of [
  ["a laptop", { width: 1366, height: 768 }],
  ["a phone", { width: 375, height: 667 }],
]) {
  test(`a surge deploy of 12 pods on 48 partitions is set up by clicking, on ${screen}`, async ({ open, page }) => {
    await page.setViewportSize(viewport);
    const lab = await open();
    await expect(lab.button("Latency")).toHaveCount(0);
    await lab.click("Details of orders");
    await submit(page, "Add partitions", { total: "48" });
    await lab.click("Settings");
    await page.getByLabel("Occasional slow records").check();
    await set(page, "p50", "10ms");
    await set(page, "p99", "200ms");
    await expect(page.getByRole("dialog").locator(".result")).toContainText(
      /The mean is 22\.9.ms.* about 43\.6 a second/,
    );
    await set(page, "slo", "5s");
    await unfold(page, "Scaling");
    await submit(page, "Add consumers");
    await page.keyboard.press("Escape");
    await lab.click("Details of checkout");
    await set(page, "rate", "300");
    await set(page, "keys", "100000");
    await set(page, "arrivals", "poisson");
    await page.keyboard.press("Escape");
    await lab.wait(30);

    await lab.click("Settings");
    await unfold(page, "Deploys");
    await submit(page, "Rolling update");
    expect(await clipped(page)).toEqual([]);
    await page.keyboard.press("Escape");
    await lab.wait(4);
    await expect(page.locator("[data-point='consumer:c13']")).toHaveAccessibleName(
      /starting in place of c1 · joins in 6\.0.s/,
    );
    await lab.wait(260);
    const { members, latency_ms } = await lab.group();
    expect(Object.keys(members).sort()).toEqual(Array.from({ length: 12 }, (_, index) => `c${13 + index}`));
    await expect(page.locator(".card")).toHaveCount(12);

    await lab.click("Latency");
    await expect(page.locator(".latencies")).toContainText(new RegExp(`p50 ${latency_ms.p50}.ms.*SLO 5.s`));
    await expect(page.locator(".timeline .slo")).toHaveCount(1);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
    const until = `${(await lab.report()).time_ms}ms`;
    expect(JSON.parse(offsetlab(["run", "-", "--json", "--until", until], await lab.call("scenario")))).toEqual(
      await lab.report(),
    );
  });
}

test("a tail outlasts other settings and a refused percentile", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Settings");
  await page.getByLabel("Occasional slow records").check();
  await set(page, "p99", "1ms");
  await expect(page.getByRole("alert")).toContainText(/“1ms”.*p50/);
  await set(page, "commit", "sync");
  await expect(page.locator("[name=p50]")).toHaveValue("150ms");
  await expect(page.locator("[name=p99]")).toHaveValue("1500ms");
  await expect(page.locator(".quick [name=process_time] :checked")).toHaveText(/≈244\.8.ms, varies/);
});

test("a profile is chosen, edited, kept through other settings and taken away", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Details of checkout");
  await unfold(page, "Rate over time");
  await lab.click("Ramp");
  const enter = (label, value) =>
    page
      .getByLabel(label, { exact: true })
      .fill(value)
      .then(() => page.keyboard.press("Enter"));
  await enter("Time of point 1", "20s");
  await enter("Time of point 2", "10s");
  await expect(page.getByRole("alert")).toContainText(/order/);
  await enter("Time of point 2", "120s");
  await enter("Rate at point 2", "25");
  await set(page, "keys", "50");
  await lab.click("+ Point");
  await lab.click("Remove point 3");
  await expect(page.locator(".profile input")).toHaveCount(4);
  await lab.call("seek", 70_000);
  await expect(page.locator(".producer .rate")).toHaveText("15 records/s");
  await expect(page.locator("[data-point=rate]")).toHaveCount(0);
  await lab.click("Steady");
  await lab.wait(30);
  await expect(page.locator(".producer .rate")).toHaveText("15 records/s");
  await expect(page.locator("[data-point=rate]")).toHaveCount(1);
});

test("an outage counts down on the group, and leaves a gap in the latency", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Settings");
  await unfold(page, "Faults");
  await submit(page, "Take a dependency down");
  await lab.wait(10);
  await expect(page.locator(".outage")).toContainText(/back in 20.s/);
  await lab.wait(30);
  await expect(page.locator(".outage")).toHaveCount(0);
  await lab.click("Show the latency");
  await expect(page.locator(".percentile.slowest")).toHaveAttribute("d", /^(M[^M]+){2}$/);
});

test("an autoscaler shows its bounds, and its reserve only once that is started", async ({ open, page }) => {
  const lab = await open();
  // From here the autoscaler looks well after a commit, when the lag is enough for its maximum.
  await lab.wait(2);
  await lab.click("Settings");
  await unfold(page, "Scaling");
  await submit(page, "Start autoscaling", { lag: "1", min: "5", max: "4" });
  await expect(page.getByRole("alert")).toContainText(/max.*min/);
  await submit(page, "Start autoscaling", { min: "2" });
  await set(page, "every", "10s");
  await expect(page.locator(".autoscaler")).toContainText(/2 of 2–4.*looks in 10.s/);
  await expect(page.locator(".card, .departed")).toHaveCount(2);
  await lab.wait(15);
  await expect(page.locator(".card")).toHaveCount(4);
  await expect(page.locator(".autoscaler .taken")).toHaveCount(4);
  await lab.click("Stop autoscaling");
  await expect(page.locator(".autoscaler")).toHaveCount(0);
});

test("an example opens with its caption, on the latency if it is about that", async ({ open, page }) => {
  const lab = await open();
  await lab.click("Examples");
  await lab.click("A long tail of slow records");
  await expect(page.locator(".notice")).toContainText("Both groups take 100 ms");
  await expect(lab.button("Latency")).toHaveAttribute("aria-pressed", "true");
});

test("a resolution is shown and explained", async ({ open, page }) => {
  const lab = await open();
  await expect(page.locator(".resolution")).toHaveCount(0);
  await lab.call("load", `resolution = "200ms"\n${example("opening")}`);
  await page.getByRole("button", { name: /in steps of 200.ms/ }).click();
  await expect(page.locator(".notice")).toContainText("good to about one step");
});
