import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { clipped, drawn, expect, offsetlab, test } from "./lab.js";

const INDEX = JSON.parse(readFileSync("assets/lessons/index.json", "utf8"));
const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true };
const stepsOf = (id) => parse(readFileSync(`assets/lessons/${id}.toml`, "utf8")).steps;

/** What keeps an element from being seen whole, or null: an edge of the window or of a scrolling box, or something over it. */
function obstacle(element) {
  const box = element.getBoundingClientRect();
  if (box.width < 8 || box.height < 8) return "it has no size";
  if (element.matches(".workings") && element.scrollHeight > element.clientHeight + 1) return "it has to be scrolled";
  // Inside the rounded corners, which grow with the zoom.
  const inset = 4 * element.currentCSSZoom;
  const [left, right, top, bottom] = [box.left + inset, box.right - inset, box.top + inset, box.bottom - inset];
  const home = element.closest(".lesson, .drawer, .scene, .code, .group, .player, .producers");
  for (const x of [left, (left + right) / 2, right]) {
    for (const y of [top, (top + bottom) / 2, bottom]) {
      if (x < 0 || y < 0 || x > innerWidth || y > innerHeight) return "it is outside the window";
      const found = element.getRootNode().elementsFromPoint(x, y);
      if (!found.some((one) => element.contains(one))) return `it is cut off at ${x}, ${y}`;
      if (!home.contains(found[0])) return `it is under ${found[0].getAttribute("class")}`;
    }
  }
  return null;
}

async function expectInView(locator, message) {
  await expect.poll(() => locator.evaluate(obstacle), { message, intervals: [30, 100, 300] }).toBeNull();
}

/** The step's text, the button that leads on, and the thing that it points at. */
async function expectReadable(page, point) {
  await expectInView(page.locator(".say"), "the text");
  await expectInView(page.locator(".ways .row"), "the buttons");
  await expectInView(
    page.locator(
      point ? `[data-pointed][data-point="${point}"]` : ".exhibit :is(.scene, .code, .group, .player) >> nth=0",
    ),
    point ?? "the diagram",
  );
  await expect(page.locator(".sentence, .notice, .advice")).toHaveCount(0);
}

/** Does a step's action with the control that the step points at. */
async function operate(page, step) {
  const control = page.locator("[data-pointed]");
  if (await control.evaluate((one) => one.matches("button"))) await control.click();
  else await page.locator(".onward").click();
  if (step.point !== "key") return;
  await expect(page.locator(".result")).toBeEmpty();
  for (const part of [".say", ".drawer", ".topic"]) await expectInView(page.locator(part), `${part} beside the form`);
  await page.locator("input[name=key]").fill(step.do.produce.key);
  await page.keyboard.press("Enter");
}

for (const [name, screen] of [
  ["a phone", { locale: "en", ...PHONE }],
  ["a phone in Russian", { locale: "ru", ...PHONE }],
  ["a projector", { locale: "en", viewport: { width: 1920, height: 1080 } }],
]) {
  test.describe(`on ${name}`, () => {
    test.use({ ...screen, contextOptions: { reducedMotion: "reduce" } });

    for (const [id, titles] of Object.entries(INDEX)) {
      test(`every step of ${id} has its text and its subject in view`, async ({ open, page }) => {
        const steps = stepsOf(id);
        const lab = await open(`#lesson=${id}`);
        const onward = page.locator(".onward");
        for (const step of steps) {
          await expect(page.locator(".say")).toContainText(step.say[screen.locale].replaceAll("`", ""));
          if (step !== steps.at(-1)) expect(step.point).toBeDefined();
          if (step.choices) {
            await expectReadable(page, step.point);
            await expect(onward).toBeDisabled();
            await page
              .locator(".choice")
              .nth(step.answer - 1)
              .click();
            await expect(page.locator(".choice.right")).toHaveCount(1);
          }
          if (step.do) {
            await expectReadable(page, step.point);
            if (await onward.evaluate((one) => one.matches(".primary"))) await onward.click();
            else await operate(page, step);
          }
          if (step.until) await page.locator(".onward.skip").click();
          await expect(page.locator(".onward.skip")).toHaveCount(0);
          await expectReadable(page, step.watch ?? step.point);
          expect(await clipped(page)).toEqual([]);
          if (step !== steps.at(-1)) await onward.click();
        }
        expect(await lab.report()).toEqual(JSON.parse(offsetlab(["run", `assets/lessons/${id}.toml`, "--json"])));
        await page.evaluate(() => (location.hash = "lessons"));
        await expect(page.locator(".course a", { has: page.locator(".pill") })).toContainText(titles[screen.locale]);
      });
    }
  });
}

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a lesson in an iframe's page fits it too", async ({ page, site }) => {
    await page.goto(`${site.url}embed.html?lesson=scaling-a-group&paused`);
    await page.locator(".onward").focus();
    // Slowly enough for a button that has been disabled to lose the focus.
    for (let press = 0; press < 6; press++) {
      await page.keyboard.press("PageDown", { delay: 100 });
      await drawn(page);
    }
    await expectReadable(page, "consumer:c4");
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(667);
  });

  test("a refusal says what to do, where it can be seen", async ({ open, page }) => {
    const lab = await open("#lesson=keys-and-order");
    const advises = async (text) => {
      await expect(page.locator(".advice")).toHaveText(text);
      await expectInView(page.locator(".advice"));
    };
    await lab.click("+ Partition");
    await advises("This step calls for something else. Use what is outlined.");
    await lab.click("Send a record…");
    await page.locator("input[name=key]").fill("user_7");
    await page.keyboard.press("Enter");
    await advises("This step is about the key user_123. Send that one.");
    await page.keyboard.press("Escape");
    for (let press = 0; press < 7; press++) await page.keyboard.press("PageDown");
    await expect(page.locator(".lesson")).toContainText("5 of 7");
    await lab.click("Send a record…");
    await advises("Choose an answer first.");
    await expect(page.getByRole("dialog")).toHaveCount(0);
  });
});

test.describe("on a projector", () => {
  test.use({ viewport: { width: 1920, height: 1080 } });

  test("a lesson fills the screen, and a clicker's keys lead through it and back", async ({ open, page }) => {
    const lab = await open("#lesson=scaling-a-group");
    const step = page.locator(".lesson .bar .hint").first();
    const stage = await page.locator(".stage").boundingBox();
    expect(stage.width).toBeGreaterThan(1800);
    expect(stage.y + stage.height).toBeGreaterThan(1040);
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(1080);
    expect((await page.locator(".say span").boundingBox()).height).toBeGreaterThan(28);
    // A step with something to do takes one press to do it, and another to go on.
    for (const [key, reached] of [
      ["ArrowRight", 2],
      ["PageDown", 2],
      ["ArrowDown", 3],
      ["PageUp", 2],
      ["ArrowLeft", 1],
      ["ArrowUp", 1],
    ]) {
      await page.keyboard.press(key);
      await expect(step).toHaveText(`${reached} of 7`);
    }
    for (let press = 0; press < 10; press++) await page.keyboard.press("PageDown");
    await expect(step).toHaveText("7 of 7");
    await lab.click("Start again");
    await expect(step).toHaveText("1 of 7");
    expect((await lab.group()).member_count).toBe(1);
  });
});

test("the lesson on assignors deals round-robin's partitions one by one", async ({ open, page }) => {
  const lab = await open("#lesson=assignors");
  await lab.call("play");
  // Each card is on show for a second only, so they are collected as they come.
  const told = await lab.element.evaluateHandle(({ shadowRoot }) => {
    const texts = new Set();
    const note = () => texts.add(shadowRoot.querySelector(".workings [role=status]")?.textContent ?? "");
    new MutationObserver(note).observe(shadowRoot, { subtree: true, childList: true, characterData: true });
    return texts;
  });
  for (let press = 0; press < 3; press++) await page.keyboard.press("PageDown");
  await expect(page.locator(".say")).toContainText("like cards");
  await expect(page.locator(".working")).toHaveCount(1);
  const dealt = () => told.evaluate((texts) => [...texts].flatMap((text) => text.match(/ord-\d/)?.[0] ?? []));
  await expect.poll(dealt).toEqual(["ord-0", "ord-1", "ord-2"]);
});

test("the language can be switched, and is remembered", async ({ open, page }) => {
  const lab = await open();
  await page.getByRole("button", { name: /^RU/ }).click();
  await expect(page.locator(".topic .title")).toContainText("6 партиций");
  await page.reload();
  await lab.call("load", 'version = 1\ntopics = [{ name = "a", partitions = 22 }]');
  await expect(page.locator(".topic .title")).toContainText("22 партиции");
  await expect(lab.call("load", "version = 1\ntopix = 1")).rejects.toThrow("Строка 2");
});
