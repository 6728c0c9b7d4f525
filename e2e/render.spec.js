// What `offsetlab render` and Share write, as a browser shows it.
import { readFileSync } from "node:fs";
import { expect, offsetlab, test } from "./lab.js";
import { launchOptions } from "./serve.js";

const SCENES = ["offsets", "assignment", "protocol", "brokers"];
const render = (...options) => offsetlab(["render", "docs/pictures/rebalance.toml", ...options]);
const address = (svg) => `data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`;

/** How many different pictures an <img> gives in two and a half seconds. */
async function looks(page, svg) {
  await page.setContent(`<meta name="color-scheme" content="light dark"><img src="${address(svg)}">`);
  const seen = new Set();
  for (let shot = 0; shot < 6; shot++) {
    seen.add((await page.locator("img").screenshot()).toString("base64"));
    await page.waitForTimeout(500);
  }
  return [...seen];
}

/** The words on show in an SVG and where they are, with its animations held at a time or, for null, taken away. */
async function wordsAt(page, svg, time) {
  await page.goto(address(svg));
  return page.evaluate((time) => {
    for (const animation of document.getAnimations()) {
      if (time === null) animation.cancel();
      else Object.assign(animation, { playbackRate: 0, currentTime: time });
    }
    const shown = [...document.querySelectorAll("text")].filter(
      (text) => getComputedStyle(text).visibility === "visible",
    );
    return shown.map((text) => {
      const { x, y } = text.getBoundingClientRect();
      return `${text.textContent} at ${Math.round(x + 0.01)},${Math.round(y + 0.01)} in ${getComputedStyle(text).fill}`;
    });
  }, time);
}

for (const scene of SCENES) {
  test(`an animated ${scene} scene changes inside <img>`, async ({ page }) => {
    const svg = render("--scene", scene, "--from", "23s", "--until", "28s");
    // The clock and the bar move in any film, so they are cut off.
    const cropped = svg.replace(
      /height="(\d+)" viewBox="0 0 700 \d+"/,
      (_, all) => `height="${all - 40}" viewBox="0 0 700 ${all - 40}"`,
    );
    expect(cropped).not.toBe(svg);
    expect((await looks(page, cropped)).length).toBeGreaterThan(1);
  });

  test(`a film of the ${scene} scene begins and ends as the stills do, and is its end when it cannot play`, async ({
    page,
  }) => {
    const film = render("--scene", scene, "--loop");
    const length = Number(film.match(/animation:([\d.]+)s/)[1]) * 1000;
    for (const [until, time] of [
      ["22s", 0],
      ["22s", 100],
      ["22s", length + 100],
      ["31s", length - 100],
      ["31s", null],
    ]) {
      const still = await wordsAt(page, render("--scene", scene, "--until", until), null);
      const drawn = (await wordsAt(page, film, time)).filter((words) => !words.startsWith(`0:${parseInt(until)} at`));
      expect(drawn.sort(), `${until} at ${time}`).toEqual(still.sort());
    }
  });
}

test("a still keeps still, and follows the viewer's theme unless it has its own", async ({ page }) => {
  const seen = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    seen.push(await looks(page, render()));
  }
  expect(seen.map((pictures) => pictures.length)).toEqual([1, 1]);
  const paper = (svg) =>
    page.evaluate(async (src) => {
      const image = document.body.appendChild(Object.assign(new Image(), { src }));
      await image.decode();
      const canvas = new OffscreenCanvas(700, 10).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return [...canvas.getImageData(350, 4, 1, 1).data];
    }, address(svg));
  expect(await paper(render())).toEqual([26, 32, 42, 255]);
  expect(await paper(render("--theme", "light"))).toEqual([255, 255, 255, 255]);
});

// An image takes this preference from the browser, and not from the page's emulation.
test("a film keeps still for someone who has asked for less motion", async ({ playwright }) => {
  const browser = await playwright.chromium.launch({
    ...launchOptions,
    args: [...launchOptions.args, "--force-prefers-reduced-motion"],
  });
  const pictures = await looks(await browser.newPage({ reducedMotion: null }), render("--loop"));
  await browser.close();
  expect(pictures.length).toBe(1);
});

test("Share saves the very files that the command prints", async ({ open, page }) => {
  const lab = await open();
  await lab.call("seek", 15_000);
  await lab.call("act", { add_consumer: { group: "billing" } });
  await lab.call("seek", 30_000);
  await lab.click("Protocol");
  await lab.click("Share");
  const saved = async (button) => {
    const [file] = await Promise.all([page.waitForEvent("download"), lab.click(button)]);
    return readFileSync(await file.path(), "utf8");
  };
  const scenario = await lab.call("scenario");
  const printed = (...times) => offsetlab(["render", "-", "--scene", "protocol", ...times], scenario);
  expect(await saved("Still SVG")).toBe(printed("--until", "30s"));
  expect(await saved("Animated SVG")).toBe(printed("--from", "13s", "--until", "18s"));

  const until = page.getByLabel("Until", { exact: true });
  await until.fill("soon");
  await lab.click("Animated SVG");
  await expect(page.getByText("“soon” is not a time")).toBeInViewport();
  await until.fill("16s");
  expect(await saved("Animated SVG")).toBe(printed("--from", "13s", "--until", "16s"));
});
