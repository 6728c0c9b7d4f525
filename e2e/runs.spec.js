// Runs that last through reloads, Back and other tabs.
import { drawn, expect, figure, holdBack, leadOn, offsetlab, test } from "./lab.js";

// The page then starts paused, so that a report is of one moment.
test.use({ contextOptions: { reducedMotion: "reduce" } });

const linkTo = (name) => offsetlab(["link", `assets/scenarios/${name}.toml`, "--at", "10s"]).trim();
const rows = (page) => page.locator(".runs .run");
const DESCRIBE = `GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID
mail letters 0 10 90 80 consumer-1-a /10.0.0.1 consumer-1`;

async function reload(page) {
  await page.reload();
  await figure(page).ready();
}

async function close(page) {
  await page.close({ runBeforeUnload: true });
  await expect.poll(() => page.isClosed()).toBe(true);
}

async function openExample(lab, page, name) {
  const before = await lab.call("scenario");
  await lab.click("Examples");
  await lab.click(name);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  return before;
}

test("an idle tab does not save over the one that was used", async ({ open, context }) => {
  const [first, idle, next] = [await context.newPage(), await context.newPage(), await context.newPage()];
  const [used, other] = [await open("", first), await open("", idle)];
  await other.call("play");
  await used.click("+ Add consumer");
  const report = await used.report();
  await close(first);
  await close(idle);
  expect(await (await open("", next)).report()).toEqual(report);
});

test("starting again gives a clean run after a reload, an undo and a lesson", async ({ open, page, site }) => {
  const lab = await open();
  const clean = await lab.call("scenario");
  await lab.click("+ Add consumer");
  await reload(page);
  for (const button of ["Start again", "Undo", "Start again"]) await lab.click(button);
  expect(await lab.call("scenario")).toBe(clean);

  await page.goto(`${site.url}#lesson=rebalance-steps`);
  await expect(page.locator(".lesson")).toBeVisible();
  while (await page.locator(".onward").count()) await leadOn(page);
  await lab.click("Try it in the playground");
  expect(await lab.call("scenario")).toContain("add_consumer");
  await lab.click("Start again");
  expect(await lab.call("scenario")).not.toContain("add_consumer");
});

test("undo, redo, the future and the pause survive a reload", async ({ open, page }) => {
  await page.emulateMedia({ reducedMotion: "no-preference" });
  const lab = await open();
  for (const button of ["+ Add consumer", "Crash c1", "Stop c2"]) {
    await lab.wait(10);
    await lab.click(button);
  }
  const all = await lab.call("scenario");
  await lab.click("Undo");
  await lab.wait(-15);
  const [report, log] = [await lab.report(), await page.locator(".log").innerText()];
  await reload(page);
  await expect(lab.button("Play")).toBeVisible();
  expect([await lab.report(), await page.locator(".log").innerText()]).toEqual([report, log]);
  await lab.click("+ Add consumer");
  expect(await lab.call("scenario")).not.toContain("crash_consumer");
  await lab.click("Undo");
  await lab.click("Undo");
  await reload(page);
  await lab.click("Redo");
  expect(all).toContain(await lab.call("scenario"));
  expect(await lab.call("scenario")).toContain("crash_consumer");
});

test("the earlier run can be had back after an import and after a column of Compare", async ({ open, page }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  const report = await lab.report();
  await page.getByRole("link", { name: "Compare" }).click();
  await lab.click("Open in the playground: Sticky");
  await page.getByRole("link", { name: "Import" }).click();
  await page.locator("textarea").fill(DESCRIBE);
  await lab.click("Run this group");
  await expect(page.locator(".partition")).toHaveCount(1);
  await reload(page);
  await lab.more("Recent runs");
  await expect(rows(page)).toHaveText([
    /Imported: mail.*open now/,
    /From Compare: assignor = Sticky/,
    /1 change.*c3 started/,
  ]);
  await rows(page).last().click();
  expect(await lab.report()).toEqual(report);
});

test("a link's comparison is the same after a reload, and Back returns to it", async ({ open, page, site }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  await page.goto(site.url + linkTo("idle-consumer"));
  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByLabel("Compare by").selectOption("commit");
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  const table = await page.getByRole("table").innerText();
  await reload(page);
  await expect(page.getByRole("table")).toHaveText(table, { useInnerText: true });
  await lab.click("Open in the playground: commitSync");
  await page.goBack();
  await expect(page.getByRole("table")).toHaveText(table, { useInnerText: true });
});

test("a draft outlasts Esc and a reload", async ({ open, page }) => {
  const lab = await open();
  const text = page.getByRole("textbox", { name: "Scenario" });
  await lab.more("Scenario");
  await text.fill("version = 1 # unfinished");
  for (const leave of [() => page.keyboard.press("Escape"), () => reload(page)]) {
    await leave();
    await expect(text).toHaveCount(0);
    await lab.more("Scenario");
    await expect(text).toHaveValue("version = 1 # unfinished");
  }
  await lab.click("Discard the edits");
  await expect(text).toHaveValue(await lab.call("scenario"));
});

test("a describe paste in the editor leads to Import, and does not stay as a draft", async ({ open, page }) => {
  const lab = await open();
  await lab.more("Scenario");
  await page.getByRole("textbox", { name: "Scenario" }).fill(DESCRIBE);
  await lab.click("Run");
  await lab.click("Open in Import");
  await expect(lab.button("Run this group")).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify({ ...localStorage, ...sessionStorage }))).not.toContain("letters");
});

test("a reload keeps a lesson's step", async ({ open, page }) => {
  await open("#lesson=rebalance-steps");
  const step = page.locator(".lesson .bar .hint").first();
  while (!(await step.innerText()).startsWith("6 ")) await leadOn(page);
  await reload(page);
  await expect(step).toContainText("6 of");
});

test("a slow lesson does not replace a later one, and a missing one is reported in place", async ({
  open,
  page,
  errors,
}) => {
  await open("#lessons");
  const release = await holdBack(page, "**/hot-key.toml");
  await page.route("**/assignors.toml", (route) => route.abort());
  await page.locator('a[href="#lesson=assignors"]').click();
  await expect(page.getByRole("alert")).toContainText("assignors.toml");
  await page.locator('a[href="#lesson=hot-key"]').click();
  await page.locator('a[href="#lesson=auto-commit"]').click();
  const title = await page.locator(".lesson h2").innerText();
  await release();
  await expect(page.locator(".lesson h2")).toHaveText(title);
  expect(errors.splice(0)).toEqual([expect.stringContaining("ERR_FAILED")]);
});

const NO_STORAGE = {
  full: () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  },
  refused: () => {
    const get = () => {
      throw new DOMException("", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
  },
};

for (const [state, script] of Object.entries(NO_STORAGE)) {
  test(`storage that is ${state} is reported once, and Back still finds the run`, async ({ open, page }) => {
    await page.addInitScript(script);
    const lab = await open();
    await expect(page.getByRole("alert")).toHaveCount(0);
    await lab.click("+ Add consumer");
    await expect(page.getByRole("alert")).toContainText("full or turned off");
    await lab.click("Close");
    const own = await openExample(lab, page, "A fourth consumer on three partitions");
    await page.goBack();
    await expect.poll(() => lab.call("scenario")).toBe(own);
    await expect(page.getByRole("alert")).toHaveCount(0);
  });
}

test("Copy gives the link for the run as it is now", async ({ open, page, context, site }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const lab = await open();
  await lab.click("Share");
  await page.keyboard.press("a");
  await lab.wait(9);
  await lab.click("Copy: Link");
  await expect(page.getByText("Copied.")).toBeVisible();
  expect((await lab.group()).member_count).toBe(3);
  const link = await page.evaluate(() => navigator.clipboard.readText());
  const theirs = await open(link.replace(site.url, ""), await context.newPage());
  expect(await theirs.report()).toEqual(await lab.report());
});

for (const seed of [1, 2]) {
  test(`after random clicks, reloads and Back in two tabs, every run made reopens (seed ${seed})`, async ({
    open,
    page,
    context,
    site,
  }) => {
    test.slow();
    let state = seed;
    const below = (end) => (state = (state * 48271) % 2147483647) % end;
    const pages = [page, await context.newPage()];
    for (const one of pages) await open("", one);
    const [link, made] = [linkTo("idle-consumer"), []];
    const look = async (lab) => ({ scenario: await lab.call("scenario"), report: await lab.report() });
    for (let step = 0; step < 40; step++) {
      const on = pages[below(2)];
      const lab = figure(on);
      const choice = below(8);
      if (choice < 4) {
        await lab.wait(1 + below(9));
        await lab.click("+ Add consumer");
        made.push(await look(lab));
      } else if (choice === 4) {
        const before = await look(lab);
        await reload(on);
        expect(await look(lab)).toEqual(before);
      } else if (choice === 5) {
        await openExample(lab, on, "One of four consumers leaves");
      } else if (choice === 6) {
        await on.goto(site.url + link);
      } else if (await on.evaluate(() => navigation.canGoBack)) {
        await on.goBack();
      }
      await lab.ready();
    }
    for (const one of pages) await one.goto("about:blank");

    // Each run made is in the list, or is what Undo makes of one that is. The copy keeps the undoing from the others.
    const stored = await context.storageState();
    const found = new Map();
    for (let row = 0, count = 1; row < count; row++) {
      const copy = await context.browser().newContext({ storageState: stored, reducedMotion: "reduce" });
      const on = await copy.newPage();
      const lab = await open("", on);
      await lab.more("Recent runs");
      count = await rows(on).count();
      await rows(on).nth(row).dispatchEvent("click");
      await drawn(on);
      for (;;) {
        const scenario = await lab.call("scenario");
        for (const run of made.filter((run) => run.scenario === scenario)) {
          await lab.call("seek", run.report.time_ms);
          found.set(run, await lab.report());
        }
        if (!(await lab.button("Undo").and(on.locator(":enabled")).count())) break;
        await lab.click("Undo");
      }
      await copy.close();
    }
    expect(made.length).toBeGreaterThan(10);
    expect(made.map((run) => found.get(run))).toEqual(made.map((run) => run.report));
  });
}
