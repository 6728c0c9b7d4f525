import AxeBuilder from "@axe-core/playwright";
import { readFileSync } from "node:fs";
import { clipped, expect, test } from "./lab.js";

const [LESSON] = Object.keys(JSON.parse(readFileSync("assets/lessons/index.json", "utf8")));

/** Goes through every view, calling `look` on each. */
async function tour(page, lab, site, look) {
  await lab.click("Crash c2");
  await lab.wait(3);
  await look("playground");
  const panels = ["Assignment", "Protocol", "Brokers", "Offsets", "__consumer_offsets", "Describe", "More"];
  const dialogs = [
    "Settings",
    "Details of c1",
    "Details of checkout",
    "Details of orders",
    "P0 of orders",
    "Send a record…",
  ];
  const inMenu = ["Add a topic, producer or group", "Duplicates and losses", "Embed", "Help"];
  for (const button of [...panels, ...dialogs, ...inMenu, "Scenario", "Examples", "Share"]) {
    await ((await lab.button(button).count()) ? lab.click(button) : lab.more(button));
    await page
      .locator(":is(.drawer, .scene) details:not([open])")
      .evaluateAll((all) => all.forEach((details) => (details.open = true)));
    await look(button);
    await page.keyboard.press("Escape");
  }
  await lab.click("Protocol");
  await page.locator(".step > button[aria-label*='you lead']").click();
  await look("a message");
  await lab.click("Offsets");
  await lab.wait(10);
  await lab.call("act", { add_group: { name: "audit", topics: ["orders"], consumers: 2 } });
  await lab.wait(50);
  await look("two groups and a consumer that has gone");
  await lab.call("load", `resolution = "200ms"\n${readFileSync("assets/scenarios/autoscaler.toml", "utf8")}`);
  await lab.call("act", { outage: { group: "billing", for: "30s" } });
  await lab.call("act", { configure_group: { group: "billing", process_time: { p50: "20ms", p99: "2s" } } });
  await lab.call("act", { rolling_restart: { group: "billing", every: "20s", surge: true, startup: "10s" } });
  await lab.wait(3);
  await lab.click("Latency");
  await look("an outage, an autoscaler, a deploy and the latency");
  for (const button of ["Details of checkout", "Settings"]) {
    await lab.click(button);
    await look(`${button} with a workload`);
    await page.keyboard.press("Escape");
  }
  await lab.call("load", readFileSync("assets/scenarios/large.toml", "utf8"));
  await look("large");
  await lab.click("Undo");
  const pages = { compare: ".findings li", import: ".intake", lessons: ".course a", [`lesson=${LESSON}`]: ".say" };
  for (const [address, content] of Object.entries(pages)) {
    await page.goto(`${site.url}#${address}`);
    await expect(page.locator(content).first()).toBeVisible();
    await look(address);
  }
  await page.goto(`${site.url}fidelity.html`);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await look("fidelity");
}

for (const colorScheme of ["light", "dark"]) {
  test(`no view has an axe violation in the ${colorScheme} theme`, async ({ open, page, site }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await tour(page, await open(), site, async (view) => {
      // Preloading fetches stylesheets, which the strict policy reports.
      const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 140)}`),
      );
      expect.soft(found, view).toEqual([]);
    });
  });
}

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true });

  test("no view is wider than the screen, and buttons fit a finger", async ({ open, page, site }) => {
    await tour(page, await open(), site, async (view) => {
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(375);
      // Six rows a finger high would not share the first screen with the group, so a partition's name is smaller.
      // So are the rows of a sequence diagram, whose details have full-sized buttons for the next and the previous.
      const small = await page
        .locator("button:visible:not(.partition *, .step *)")
        .evaluateAll((buttons) =>
          buttons
            .filter((button) => Math.min(button.offsetWidth, button.offsetHeight) < 44)
            .map((button) => button.outerHTML),
        );
      expect.soft(small, view).toEqual([]);
      expect.soft(await clipped(page), view).toEqual([]);
    });
  });
});

test("the keyboard reaches a dialog and comes back", async ({ open, page }) => {
  const lab = await open();
  while (!(await lab.button("Settings").evaluate((button) => button.matches(":focus"))))
    await page.keyboard.press("Tab");
  await expect(lab.button("Settings")).toHaveCSS("outline-style", "solid");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(lab.button("Settings")).toBeFocused();
  await page.keyboard.press("Shift+Slash");
  await expect(page.getByRole("dialog")).toContainText("Add a consumer");
});

test("the keyboard keeps its place when a stopped consumer's card folds away", async ({ open, page }) => {
  const lab = await open();
  await lab.button("Stop c2").press("Enter");
  await lab.wait(5);
  await page.keyboard.press("Tab");
  await expect(lab.button("Stop c1")).toBeFocused();
});

test("with reduced motion the page starts paused", async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(site.url);
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await expect(page.locator(".dots:visible")).toHaveCount(0);
});

test("three thousand random clicks cause no panic or error", async ({ open, page }) => {
  test.slow();
  const lab = await open();
  const used = await lab.element.evaluate(async (element) => {
    let seed = 1;
    const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
    const typed = ["", "0", "1", "3", "-1", "7000", "2s", "orders", "abc", "<b>", "1e99"];
    const used = new Set();
    for (let step = 0; step < 3000; step++) {
      const all = element.shadowRoot.querySelectorAll(
        "button:enabled, select, input:not([type=file]), nav a, .tape .cell:nth-child(3)",
      );
      const control = pick([...all].filter((one) => !/^(PNG|SVG|.* CSV|Save|Copy|Сохранить)/.test(one.textContent)));
      used.add(control.name || control.textContent);
      if (control.matches("select"))
        control.value = pick([...control.options].filter((one) => one.value !== "large")).value;
      else if (control.matches("input:not([type=checkbox])")) control.value = pick(typed);
      else control.dispatchEvent(new MouseEvent("click", { bubbles: true, composed: true, cancelable: true }));
      if (control.matches("select, input"))
        ["input", "change"].forEach((type) => control.dispatchEvent(new Event(type, { bubbles: true })));
      await new Promise((next) => setTimeout(next));
      if (step % 10 === 0) await element.seek(Math.min(element.report().time_ms + 2000, 300_000));
    }
    return used.size;
  });
  expect(used).toBeGreaterThan(100);
  await expect(page.locator(".fault")).toHaveCount(0);
});
