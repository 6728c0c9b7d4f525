import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { clipped, expect, offsetlab, test } from "./lab.js";

const INDEX = JSON.parse(readFileSync("assets/lessons/index.json", "utf8"));

/** Does a step's action with the control that the step points at. */
async function operate(page, control, action) {
  if (await control.evaluate((one) => one.matches("button"))) await control.click();
  else await page.locator(".onward").click();
  if (action.produce && (await page.getByRole("dialog").isVisible())) {
    await page.locator("input[name=key]").fill(action.produce.key);
    await page.keyboard.press("Enter");
  }
}

for (const [locale, width] of [["en", 1366], ["ru", 375]]) {
  test.describe(locale, () => {
    test.use({ locale, viewport: { width, height: 768 } });

    for (const [id, titles] of Object.entries(INDEX)) {
      test(`the lesson ${id} can be walked to its end`, async ({ open, page }) => {
        const { steps } = parse(readFileSync(`assets/lessons/${id}.toml`, "utf8"));
        const lab = await open(`#lesson=${id}`);
        const onward = page.locator(".onward");
        for (const step of steps) {
          await expect(page.locator(".say")).toContainText(step.say[locale].replaceAll("`", ""));
          if (step.choices) {
            await expect(onward).toBeDisabled();
            await page.locator(".choice").nth(step.answer - 1).click();
            await expect(page.locator(".choice.right")).toHaveCount(1);
          }
          const pointed = page.locator("[data-pointed]").first();
          const hasOwnControl = step.do && !(await onward.evaluate((one) => one.matches(".primary")));
          if (hasOwnControl) await operate(page, pointed, step.do);
          else if (step.do) await onward.click();
          // Looked at and clicked in one go, since the step may finish playing by itself.
          await lab.element.evaluate((element) => element.shadowRoot.querySelector(".onward.skip")?.click());
          await expect(page.locator(".onward.skip, .notice")).toHaveCount(0);
          if (step.point && !hasOwnControl) await expect(pointed, step.point).toBeVisible();
          expect(await clipped(page)).toEqual([]);
          if (step !== steps.at(-1)) await onward.click();
        }
        expect(await lab.report()).toEqual(JSON.parse(offsetlab(["run", `assets/lessons/${id}.toml`, "--json"])));
        await page.evaluate(() => (location.hash = "lessons"));
        await expect(page.locator(".course a", { has: page.locator(".pill") })).toContainText(titles[locale]);
      });
    }
  });
}

test("the language can be switched, and is remembered", async ({ open, page }) => {
  const lab = await open();
  await page.getByRole("button", { name: /^RU/ }).click();
  await expect(page.locator(".topic .title")).toContainText("6 партиций");
  await page.reload();
  await lab.call("load", 'version = 1\ntopics = [{ name = "a", partitions = 22 }]');
  await expect(page.locator(".topic .title")).toContainText("22 партиции");
  await expect(lab.call("load", "version = 1\ntopix = 1")).rejects.toThrow("Строка 2");
});
