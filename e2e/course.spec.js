import { clipped, expect, test } from "./lab.js";

const QUESTIONS = {
  en: ["where are offsets stored?", "Nothing matches"],
  ru: ["где хранятся офсеты?", "Ничего не найдено"],
};

for (const [locale, [question, nothing]] of Object.entries(QUESTIONS)) {
  test.describe(locale, () => {
    test.use({ locale, viewport: { width: 375, height: 667 } });

    test("a question typed into the index leads to its lesson and its term", async ({ open, page }) => {
      await open("#lessons");
      await expect(page.locator(".chapters h3")).toHaveCount(7);
      await expect(page.locator(".course .grows .hint", { hasText: /\?$/ })).toHaveCount(27);
      expect([await clipped(page), await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([[], 375]);

      const [field, outcome] = [page.getByRole("searchbox"), page.getByRole("search").getByRole("status")];
      await field.fill("sourdough");
      await expect(outcome).toContainText(nothing);
      await expect(page.locator(".course a")).toHaveCount(27);

      await field.clear();
      await field.pressSequentially(question);
      await expect(page.locator("dt", { hasText: "__consumer_offsets" })).toBeVisible();
      await expect(page.locator(".course a").first()).toBeInViewport({ ratio: 1 });
      await page.locator(".course a").first().click();
      await expect(page).toHaveURL(/#lesson=restart-from-commit$/);
      await expect(page.locator(".say")).toBeVisible();
      await page.goBack();
      await expect(field).toHaveValue(question);
    });
  });
}

test("a finished lesson says that it can be taken again, and starts at its first step", async ({ open, page }) => {
  await open("#lesson=hot-key");
  const first = await page.locator(".say").textContent();
  await page.evaluate(() => history.replaceState(JSON.stringify({ step: 5 }), ""));
  await page.reload();
  await expect(page.locator(".say")).toContainText("In short");
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.getByRole("link", { name: "Take again" }).click();
  await expect(page.locator(".say")).toHaveText(first);
});
