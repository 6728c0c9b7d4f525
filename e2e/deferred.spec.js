// The built site fetches most of its code after the first diagram.
import { expect, figure, test } from "./lab.js";

const DEFERRED = "**/offsetlab-deferred.wasm*";

test.skip(process.env.SITE === "target/try", "An unoptimised build is in one piece.");

/** The download in the background never ends. Returns the requests that blocked the page instead. */
async function stall(page, answerBlocking = (route) => route.continue()) {
  const blocking = [];
  await page.route(DEFERRED, (route) => {
    if (route.request().resourceType() !== "xhr") return;
    blocking.push(route.request().url());
    return answerBlocking(route);
  });
  return blocking;
}

test("the first diagram needs none of the deferred code, and a click that does is carried out", async ({
  page,
  site,
}) => {
  const blocking = await stall(page);
  const asked = page.waitForRequest(DEFERRED);
  await page.goto(site.url);
  await expect(page.locator(".tape")).toHaveCount(6);
  await asked;
  expect(blocking).toEqual([]);

  await page.getByRole("button", { name: "Share" }).click();
  await expect(page.getByRole("dialog")).toBeVisible();
  expect(blocking).toHaveLength(1);
});

test("a slow processor, which has to cut the opening into slices, needs none of it either", async ({ page, site }) => {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 8 });
  const blocking = await stall(page);
  await page.goto(site.url);
  await expect(page.locator(".tape")).toHaveCount(6, { timeout: 60_000 });
  expect(blocking).toEqual([]);
});

test("a page that is opened at an address waits for the deferred code without blocking", async ({ page, site }) => {
  const kinds = [];
  page.on("request", (request) => request.url().includes("deferred.wasm") && kinds.push(request.resourceType()));
  await page.goto(`${site.url}#lesson=auto-commit`);
  await figure(page).ready();
  await expect(page.locator(".say")).toBeVisible();
  expect(kinds).toEqual(["fetch"]);
});

test("deferred code that cannot be had is named, and the run can be saved", async ({ page, site, errors }) => {
  await stall(page, (route) => route.fulfill({ status: 404 }));
  await page.goto(site.url);
  await expect(page.locator(".tape")).toHaveCount(6);
  await page.getByRole("button", { name: "Share" }).click();
  await expect(page.getByRole("alert")).toHaveText(/Could not load .*offsetlab-deferred.wasm.*HTTP 404/);
  await expect(page.locator("a[download='run.toml']")).toBeVisible();
  expect(errors.splice(0).filter((error) => !/404/.test(error))).toEqual([]);
});
