// Each folder of e2e/released holds one run as that release's page wrote it. People hold such files, so none is edited.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./lab.js";

/** What the model has since been corrected in, and the figures that this changes. All others have to be equal. */
const CORRECTIONS = {
  // A fetch that the broker holds through a rebalance comes back after fetch.max.wait.ms, so c3 can fetch anew sooner.
  "71f8427": ({ groups: { billing } }) => {
    billing.lag = 46;
    billing.offsets.orders[1].position = 92;
    Object.assign(billing.offsets.orders[5], { committed: 65, lag: 14 });
  },
};

/** A later report may have gained fields, but only these, so that an extra member or partition is still noticed. */
const ADDED_TO_GROUPS = ["latency_ms", "late", "redelivered", "out_of_order"];

function expectSame(actual, released) {
  for (const [name, group] of Object.entries(actual.groups)) {
    for (const field of ADDED_TO_GROUPS) if (!(field in (released.groups[name] ?? {}))) delete group[field];
  }
  expect(actual).toEqual(released);
}

for (const commit of readdirSync("e2e/released")) {
  const read = (name) => readFileSync(`e2e/released/${commit}/${name}`, "utf8");
  const report = JSON.parse(read("report.json"));
  CORRECTIONS[commit]?.(report);

  test.describe(`what ${commit} wrote`, () => {
    test.use({ contextOptions: { reducedMotion: "reduce" } });

    test("opens from its link", async ({ open, page }) => {
      const lab = await open(read("link.txt").trim());
      expectSame(await lab.report(), report);
      await expect(page.locator(".topic .title").first()).toContainText("as “audit” sees it");
    });

    test("opens from its file", async ({ open }) => {
      const lab = await open();
      await lab.call("load", read("scenario.toml"));
      await lab.call("seek", report.time_ms);
      expectSame(await lab.report(), report);
    });

    test("opens from storage, with the theme, the language and the finished lessons", async ({ open, page }) => {
      await page.addInitScript((stored) => Object.assign(localStorage, stored), JSON.parse(read("storage.json")));
      const lab = await open();
      expectSame(await lab.report(), report);
      await expect(page.locator(".lab.dark")).toHaveAttribute("lang", "ru");
      await page.locator("nav a").nth(1).click();
      await expect(page.locator(".course a:has(.pill)")).toHaveAttribute("href", "#lesson=scaling-a-group");
    });
  });
}
