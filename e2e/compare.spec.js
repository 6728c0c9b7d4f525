import { clipped, expect, figure, offsetlab, test } from "./lab.js";
import { serve } from "./serve.js";

const DEPLOY = `version = 1
topics = [{ name = "orders", partitions = 48 }]
producers = [{ name = "checkout", topic = "orders", rate = 20, arrivals = "poisson", keys = 10000 }]
groups = [{ name = "billing", topics = ["orders"], consumers = 12, process_time = { p50 = "20ms", p99 = "500ms" } }]
timeline = [{ at = "30s", rolling_restart = { group = "billing", every = "5s", surge = true } }]
`;

const finished = (page) => expect(page.locator(".findings li").first()).toBeVisible({ timeout: 60_000 });
const row = (page, name) => page.getByRole("row", { name }).locator("td strong");
const copied = (page) => page.evaluate(() => navigator.clipboard.readText());

async function compare(lab, page, scenario) {
  if (scenario) await lab.call("load", scenario);
  await page.getByRole("link", { name: "Compare" }).click();
  await finished(page);
}

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

test("the comparison replays the clicks, and a column opens with its own numbers", async ({ open, page }) => {
  const lab = await open();
  await lab.call("seek", 30_000);
  await lab.click("+ Add consumer");
  await compare(lab, page);
  await expect(row(page, "Partitions moved")).toHaveText(["3", "4", "2", "2", "2"]);
  const table = await page.getByRole("table").innerText();

  await lab.click("Open in the playground: KIP-848");
  await expect(page.locator(".notice")).toContainText(/KIP-848 with seed 0.*p99 latency: \d/);
  await expect(page.locator("[data-point=moved] strong")).toHaveText("2");
  await compare(lab, page);
  await expect(page.getByRole("table")).toHaveText(table, { useInnerText: true });
  expect(await lab.call("scenario")).not.toContain("group.protocol");
});

test("a deploy's variants are built by clicking, and end in the Markdown that the command line prints", async ({
  open,
  page,
  site,
}) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  const lab = await open();
  await compare(lab, page, DEPLOY);
  await expect(page.locator(".variant svg")).toHaveCount(5);
  await expect(page.getByRole("heading", { name: "Group billing" })).toBeInViewport();
  await expect(page.locator(".findings")).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".variant svg").nth(2)).toBeInViewport({ ratio: 1 });

  await page.getByLabel("Compare by").selectOption("Named variants");
  for (const name of ["Round-robin", "Sticky"]) await lab.click(`Remove: ${name}`);
  const variant = page.getByRole("group", { name: "KIP-848" });
  await variant.getByLabel("+ Setting").selectOption("commit");
  await variant.getByRole("combobox", { name: "Commit style" }).selectOption("sync");
  await variant.getByLabel("+ Setting").selectOption("session.timeout.ms");
  await expect(page.getByRole("alert")).toContainText("session.timeout.ms cannot be set");
  await variant.getByLabel("Name").fill("<b>New</b> | sync");
  await page.keyboard.press("Enter");
  await expect(page.locator(".variant h3")).toHaveText(["Range", "Cooperative", "<b>New</b> | sync"]);
  await finished(page);
  expect(await clipped(page)).toEqual([]);

  await lab.click("Copy as Markdown");
  const printed = offsetlab(
    ["compare", "-", "--seeds", "10", "--markdown", "--page", `${site.url}index.html`],
    await lab.call("scenario"),
  );
  await expect.poll(() => copied(page)).toBe(printed);
  expect(printed).toMatch(/\| Latency, p99 \| \S*[\d.]+\sm?s\S* \([\d.]+.*–.*\) \|/);
});

test("a copied link opens the same comparison for somebody else", async ({ open, page, browser }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  await compare(lab, page);
  await page.getByLabel("Compare by").selectOption("consumers");
  await page.getByRole("combobox", { name: "Runs" }).selectOption("5");
  for (const [label, text] of [
    ["Values", "1,2,3,4,5,6,7,8,9"],
    ["Until", "50s"],
  ]) {
    await page.getByLabel(label).fill(text);
    await page.keyboard.press("Enter");
  }
  await finished(page);
  await expect(page.locator(".cautions")).toContainText("Only the first 8 are compared, which leaves out 9.");
  await lab.click("Copy link");
  await expect(page.getByText("Copied.")).toBeVisible();

  const other = await (await browser.newContext({ locale: "en" })).newPage();
  await other.goto(await copied(page));
  await finished(other);
  await expect(other.getByLabel("Until")).toHaveValue("0:50");
  await expect(other.getByRole("table")).toHaveText(await page.getByRole("table").innerText(), { useInnerText: true });
});

test("a long comparison runs in workers, which Cancel and leaving the page stop", async ({ open, page }) => {
  const lab = await open();
  await lab.call("load", `duration = "30d"\n${DEPLOY}`);
  await page.getByRole("link", { name: "Compare" }).click();
  for (const stop of [() => lab.click("Cancel"), () => page.getByRole("link", { name: "Playground" }).click()]) {
    await expect.poll(() => page.workers().length).toBeGreaterThan(0);
    await stop();
    await expect.poll(() => page.workers().length).toBe(0);
    if (await lab.button("Go on").count()) await lab.click("Go on");
  }
});

test("from another origin it uses workers, or does without where the host forbids them", async ({
  page,
  site,
  errors,
}) => {
  const pages = {
    "/index.html": `<!doctype html><script type="module" src="${site.url}offset-lab.js"></script><offset-lab app></offset-lab>`,
  };
  const tables = [];
  for (const headers of [{}, { "content-security-policy": "worker-src 'none'" }]) {
    const host = await serve({}, { pages, headers });
    await page.goto(host.origin);
    await figure(page).ready();
    await compare(figure(page), page);
    tables.push(await page.getByRole("table").innerText());
    const fetched = page.waitForEvent("requestfinished", {
      predicate: (request) => request.url().endsWith("compare-worker.js"),
      timeout: 3000,
    });
    await page.getByRole("combobox", { name: "Runs" }).selectOption("5");
    expect(
      await fetched.then(
        () => true,
        () => false,
      ),
    ).toBe(tables.length === 1);
    host.close();
  }
  expect(tables[1]).toBe(tables[0]);
  expect(errors.splice(0).filter((error) => !error.includes("worker-src"))).toEqual([]);
});

test("the variants' editor opens in place of a link that could not be copied", async ({ open, page }) => {
  const lab = await open();
  await page.evaluate(() => (navigator.clipboard.writeText = () => Promise.reject(new Error("refused"))));
  await page.getByRole("link", { name: "Compare" }).click();
  await lab.click("Copy link");
  await expect(page.locator("textarea")).toBeVisible();
  await page.locator("select[name=setting]").selectOption({ label: "Named variants" });
  await expect(page.locator(".variant-editor")).toBeVisible();
});
