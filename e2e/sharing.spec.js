import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { parse } from "smol-toml";
import { expect, figure, offsetlab, test } from "./lab.js";

const tomlIn = (directory) =>
  readdirSync(directory)
    .filter((name) => name.endsWith(".toml"))
    .map((name) => `${directory}/${name}`);

async function meddle(lab) {
  for (const button of ["+ Add consumer", "Sticky", "Crash c1"]) {
    await lab.click(button);
    await lab.wait(7.3);
  }
}

test("the page and the command line give the same report for every bundled scenario", async ({ open }) => {
  test.slow();
  const lab = await open();
  for (const file of tomlIn("assets/scenarios")) {
    const native = JSON.parse(offsetlab(["run", file, "--json"]));
    await lab.call("load", readFileSync(file, "utf8"));
    await lab.call("seek", native.time_ms);
    expect(await lab.report(), file).toEqual(native);
  }
});

test("the schema accepts every bundled file and refuses a misspelling", () => {
  const valid = new Ajv({ allowUnionTypes: true }).compile(
    JSON.parse(readFileSync("assets/scenario.schema.json", "utf8")),
  );
  const directories = ["assets/scenarios", "assets/lessons", "crates/sim/tests/reading/format-1"];
  for (const file of directories.flatMap(tomlIn)) {
    expect(valid(parse(readFileSync(file, "utf8"))), `${file}: ${JSON.stringify(valid.errors)}`).toBe(true);
  }
  expect(valid({ version: 1, topics: [{ name: "a", partitions: 1, replication: 1 }] })).toBe(false);
});

test("a shared link opens on the same moment in a fresh browser", async ({ open, page, browser, site }) => {
  const lab = await open();
  await meddle(lab);
  await lab.click("Share");
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  const stranger = await browser.newPage();
  const theirs = await open(link.replace(site.url, ""), stranger);
  expect(await theirs.report()).toEqual(await lab.report());
  await stranger.close();
});

test("a reload keeps the run, and neither a link nor a broken one destroys it", async ({ open, page, site }) => {
  const lab = await open();
  await meddle(lab);
  const own = await lab.call("scenario");
  await page.reload();
  await lab.ready();
  expect(await lab.call("scenario")).toBe(own);

  const fragment = offsetlab(["link", "assets/scenarios/idle-consumer.toml", "--at", "10s"]).trim();
  await page.goto(site.url + fragment);
  await expect(page.locator(".partition")).toHaveCount(3);
  await page.reload();
  await lab.click("Back to my run");
  expect(await lab.call("scenario")).toBe(own);

  await page.goto(site.url + fragment.slice(0, -20));
  await expect(page.getByRole("alert")).toContainText("cut off or garbled");
  expect(await lab.call("scenario")).toBe(own);
});

test("storage of format 1 still opens", async ({ open, page }) => {
  const [stored] = readFileSync("crates/sim/tests/reading/format-1/links.txt", "utf8").split("\n");
  await page.addInitScript((run) => {
    Object.assign(localStorage, { "offset-lab.run": run, "offset-lab.theme": "dark", "offset-lab.language": "ru" });
  }, stored);
  const lab = await open();
  expect(Object.keys((await lab.report()).groups)).toEqual(["billing", "relay"]);
  await expect(page.locator(".lab.dark")).toHaveAttribute("lang", "ru");
});

test("the timeline and the log go back, acting there forks, and undo takes it back", async ({ open, page }) => {
  const lab = await open();
  await meddle(lab);
  const [report, scenario] = [await lab.report(), await lab.call("scenario")];
  await page.locator(".log button", { hasText: "c3 asked to join" }).click();
  expect((await lab.report()).time_ms).toBeLessThan(13_000);
  const timeline = await page.getByLabel("Time", { exact: true }).boundingBox();
  // The axis reaches a tenth beyond the end of the run.
  const share = 20_000 / (report.time_ms * 1.1);
  await page.mouse.move(timeline.x + 60, timeline.y + 40);
  await page.mouse.down();
  await page.mouse.move(timeline.x + 44 + (timeline.width - 58) * share, timeline.y + 40, { steps: 5 });
  await page.mouse.up();
  expect(Math.abs((await lab.report()).time_ms - 20_000)).toBeLessThan(500);
  await lab.click("Stop c2");
  const forked = await lab.call("scenario");
  expect(forked).not.toContain("crash_consumer");
  await lab.click("Undo");
  expect([await lab.report(), await lab.call("scenario")]).toEqual([report, scenario]);
  await lab.click("Redo");
  expect(await lab.call("scenario")).toBe(forked);
});

test("a long seek shows its progress and can be cancelled", async ({ open, page }) => {
  const lab = await open();
  const year = 365 * 86_400_000;
  const seeking = lab.call("seek", year);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await lab.click("Cancel");
  await seeking;
  expect((await lab.report()).time_ms).toBeLessThan(year);
});

test("a seek can be cancelled inside one crowded instant", async ({ open, page }) => {
  const lab = await open();
  const names = Array.from({ length: 1000 }, (_, index) => `p${index}`);
  const scenario = {
    version: 1,
    topics: [{ name: "t", partitions: 2 }],
    producers: names.map((name) => ({ name, topic: "t", keys: 1000 })),
    timeline: names.map((producer) => ({ at: "1s", produce: { producer, count: 100_000 } })),
  };
  await lab.call("load", JSON.stringify(scenario));
  const seeking = lab.call("seek", 5000);
  await expect.poll(async () => (await lab.report()).producers.p0.sent).toBeGreaterThan(0);
  await lab.click("Cancel");
  await seeking;
  const { time_ms, producers } = await lab.report();
  expect([time_ms, producers.p0.sent]).toEqual([999, 0]);
  await expect(page.getByRole("progressbar")).toHaveCount(0);
});

test("a bad edit shows its line while the run stays, and a file from Windows opens", async ({ open, page }) => {
  const lab = await open();
  const before = await lab.report();
  await lab.more("Scenario");
  await page.getByRole("textbox", { name: "Scenario" }).fill('version = 1\n[[topics]]\nname = "a"\npartitons = 2');
  await lab.click("Run");
  await expect(page.getByRole("alert")).toContainText(/Line 4.*“partitions”/);
  expect(await lab.report()).toEqual(before);
  const text = '\ufeffversion = 1\r\n[[topics]]\r\nname = "a"\r\npartitions = 2\r\n';
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "a.toml", mimeType: "text/plain", buffer: Buffer.from(text, "utf16le") });
  await expect(page.locator(".partition")).toHaveCount(2);
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text.replace("= 2", "= 4")], "b.toml"));
    return transfer;
  }, text);
  await page.locator(".lab").dispatchEvent("drop", { dataTransfer });
  await expect(page.locator(".partition")).toHaveCount(4);
  await expect(lab.call("load", "version = 1\ntopix = 1")).rejects.toThrow("Line 2");
  await expect(page.locator(".partition")).toHaveCount(4);
});

test("the Embed dialog refuses a bad loop beside its field, and leaves the run alone", async ({ open, page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const lab = await open();
  const own = await lab.call("scenario");
  await lab.more("Embed");
  await page.getByRole("checkbox", { name: "loop" }).click();
  const [to, copy] = [page.getByRole("textbox", { name: "Until", exact: true }), lab.button("Copy: Two lines of HTML")];
  await to.fill("soon");
  await to.press("Enter");
  await expect(page.locator(".action", { has: to }).getByRole("alert")).toBeInViewport({ ratio: 1 });
  await expect(copy).toBeDisabled();
  await to.fill("0:25");
  await to.press("Enter");
  await expect(copy).toBeEnabled();
  await expect(page.locator(".snippets textarea").first()).toHaveValue(/ controls="simple" .* loop link=/);
  const preview = figure(page, ".preview");
  await expect.poll(() => preview.ready().then(() => preview.call("scenario"))).toContain('to = "25s"');
  expect(await lab.call("scenario")).toBe(own);
  expect(await page.locator(".drawer-body").evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0);
});
