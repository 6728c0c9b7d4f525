// A wasm that fails, and a page that freezes.
import { readFileSync } from "node:fs";
import { expect, figure, offsetlab, test } from "./lab.js";
import { launchOptions } from "./serve.js";

// 48 MB for each wasm instance, so that running out of memory is real and quick.
test.use({ launchOptions: { ...launchOptions, args: [...launchOptions.args, "--js-flags=--wasm-max-mem-pages=768"] } });

/** It grows past that memory at 2 s. */
const GREEDY = `version = 1
topics = [{ name = "wide", partitions = 1 }]
groups = [${[..."abcdefghij"].map((name) => `{ name = "${name}", topics = ["wide"], consumers = 1 }`)}]
timeline = [{ at = "2s", add_partitions = { topic = "wide", total = 49000 } }]
`;
const SET_ASIDE = "that run has been set aside";

async function downloaded(page, control) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await file.path(), "utf8");
}

function expectOnly(errors, pattern) {
  expect(errors.splice(0).filter((error) => !pattern.test(error))).toEqual([]);
}

test("running out of memory while playing offers the run, and a reload sets it aside", async ({
  open,
  page,
  errors,
}) => {
  const lab = await open();
  await lab.call("load", GREEDY);
  await lab.call("play");
  await expect(page.getByRole("alert")).toContainText("ran out of memory");
  expect(await downloaded(page, page.getByText("Save your run"))).toBe(GREEDY);

  for (let reload = 0; reload < 2; reload++) {
    await page.reload();
    await expect(page.getByRole("alert")).toContainText(SET_ASIDE);
    expect(await lab.call("scenario")).toContain("billing");
  }
  expect(await downloaded(page, lab.button("Save it as a file"))).toBe(GREEDY);
  await lab.click("Open it anyway");
  await lab.call("play");
  await expect(page.getByRole("alert")).toContainText("ran out of memory");
  await lab.click("Start again");
  await lab.click("Discard it");
  await page.reload();
  await expect(page.locator(".card").first()).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
  expectOnly(errors, /unreachable/);
});

test("a link that runs out of memory is not opened again, and the user's own run stays", async ({
  open,
  page,
  site,
  errors,
}) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  const own = await lab.call("scenario");
  await page.goto(site.url + offsetlab(["link", "-", "--at", "10s"], GREEDY).trim());
  await expect(page.getByRole("alert")).toContainText("ran out of memory");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText(SET_ASIDE);
  expect(await lab.call("scenario")).toBe(own);
  expect(page.url()).not.toContain("#run=");
  expectOnly(errors, /unreachable/);
});

test("a trap rejects the call under way and fails only its figure; a host's error fails none", async ({
  page,
  site,
  errors,
}) => {
  site.pages["/traps.html"] = `<!doctype html><html lang="ru"><script type="module" src="/lab/offset-lab.js"></script>
    <offset-lab id="doomed" paused></offset-lab><offset-lab id="good" paused></offset-lab>`;
  await page.goto(`${site.origin}/traps.html`);
  const [doomed, good] = [figure(page, "#doomed"), figure(page, "#good")];
  await Promise.all([doomed.ready(), good.ready()]);
  await expect(doomed.element.locator(".lab")).toHaveAttribute("lang", "ru");
  await page.evaluate(() => void Promise.reject(new Error("the host's own")));
  await doomed.call("load", GREEDY);
  await expect(doomed.call("seek", 10_000)).rejects.toThrow();
  await expect(doomed.element.getByRole("alert")).toContainText("не хватило памяти");
  await good.wait(5);
  await expect(good.element.getByRole("alert")).toHaveCount(0);
  expectOnly(errors, /unreachable|the host's own/);
});

test("an exception that passes through the wasm is rescued too", async ({ open, page, errors }) => {
  const lab = await open();
  await lab.call("play");
  await page.evaluate(() => {
    const { now } = Performance.prototype;
    Performance.prototype.now = function () {
      if (!new Error().stack.includes("wasm-function")) return now.call(this);
      Performance.prototype.now = now;
      throw new RangeError("too deep");
    };
  });
  await expect(page.getByRole("alert")).toContainText("this is a bug: RangeError: too deep");
  await lab.click("Start again");
  await expect(page.locator(".card")).toHaveCount(2);
  expectOnly(errors, /too deep/);
});

test("a run is set aside after its tab froze, and not after a reload in mid-play", async ({ open, page, context }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  const own = await lab.call("scenario");
  await lab.call("play");
  await page.reload();
  await expect(page.locator(".card")).toHaveCount(3);
  await expect(page.getByRole("alert")).toHaveCount(0);

  const frozen = page.waitForEvent("console", (message) => message.text() === "freezing");
  await page.evaluate(() => {
    setTimeout(() => {
      console.info("freezing");
      for (;;);
    });
  });
  await frozen;
  const next = await context.newPage();
  await page.close();
  const again = await open("", next);
  await expect(next.getByRole("alert")).toContainText(SET_ASIDE);
  await again.click("Open it anyway");
  expect(await again.call("scenario")).toBe(own);
  await next.reload();
  await expect(next.locator(".card")).toHaveCount(3);
  await expect(next.getByRole("alert")).toHaveCount(0);
});

test("a second window does not take the first one's run for a frozen one", async ({ open, context }) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  await lab.call("play");
  const second = await context.newPage();
  await open("", second);
  await expect(second.locator(".card")).toHaveCount(3);
  await expect(second.getByRole("alert")).toHaveCount(0);
});
