// What leaves the page as a file.
import { readFileSync } from "node:fs";
import { expect, offsetlab, test } from "./lab.js";

async function download(page, lab, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), lab.button(button).last().click()]);
  return readFileSync(await file.path());
}

test("exports keep names as text, and the saved scenario gives the same report", async ({ open, page, site }) => {
  // A PNG is drawn from a blob, which the strict policy forbids.
  await page.route(site.url, (route) => route.fulfill({ path: `${process.env.SITE ?? "dist"}/index.html` }));
  const lab = await open();
  const name = '=1+1,"<script>';
  await lab.call("act", { add_group: { name, topics: ["orders"], consumers: [{ name }] } });
  await lab.call("seek", 70_000);
  await lab.click(name);
  await lab.click("Share");
  const svg = (await download(page, lab, "SVG")).toString();
  const drawn = await page.evaluate((svg) => {
    const picture = new DOMParser().parseFromString(svg.replace(/<style>.*<\/style>/s, ""), "image/svg+xml");
    return {
      strays: picture.querySelectorAll("parsererror, script").length,
      text: picture.documentElement.textContent,
    };
  }, svg);
  expect(drawn).toEqual({ strays: 0, text: expect.stringContaining(name) });
  const png = await download(page, lab, "PNG");
  expect([png.toString("latin1", 1, 4), png.length > 20_000]).toEqual(["PNG", true]);
  for (const button of ["Lag CSV", "Events CSV"]) {
    const csv = (await download(page, lab, button)).toString();
    expect(csv).toContain(`"'=1+1,""<script>`);
    expect(csv).not.toMatch(/(^|,)"?=/m);
  }
  const saved = await download(page, lab, "Scenario");
  expect(JSON.parse(offsetlab(["run", "-", "--json"], saved))).toEqual(await lab.report());
});

test("with the names replaced no file has a real one, and the lag is the same", async ({ open, page }) => {
  const lab = await open();
  await lab.call("seek", 70_000);
  await lab.click("Share");
  const realLag = (await download(page, lab, "Lag CSV")).toString();
  await page.getByLabel("Replace the names").check();
  const files = {};
  for (const button of ["Scenario", "SVG", "Lag CSV", "Events CSV"]) {
    files[button] = (await download(page, lab, button)).toString();
    expect(files[button], button).not.toMatch(/orders|billing|checkout/);
  }
  const numbers = (csv) => csv.replace(/".*"/g, "");
  expect(numbers(files["Lag CSV"])).toEqual(numbers(realLag));
  const lags = (report) => Object.values(report.groups).map((group) => group.lag);
  expect(lags(JSON.parse(offsetlab(["run", "-", "--json"], files.Scenario)))).toEqual(lags(await lab.report()));
});

test("the picture is of the scene on show", async ({ open, page }) => {
  const lab = await open();
  await lab.call("seek", 20_000);
  await lab.click("Brokers");
  await lab.click("Share");
  expect((await download(page, lab, "SVG")).toString()).toContain("Leader · log end");
});
