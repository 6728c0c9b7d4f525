// What every browser test shares: the built site under a sub-path, and a handle on a figure.
import { execFileSync } from "node:child_process";
import { test as base, expect } from "@playwright/test";
import { serve } from "./serve.js";

export const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

/** Runs the command line, which `./dev test` has built. */
export function offsetlab(args, input) {
  const program = process.env.OFFSETLAB ?? "target/debug/offsetlab";
  return execFileSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
}

/**
 * Waits for the page to show its state. After 16 ms of work Yew leaves the rest of a redraw to a timer, so on a busy
 * machine a read straight after an action can see the old page. A turn of the timers shorter than that left nothing.
 */
export function drawn(page) {
  return page.locator(":root").evaluate(async () => {
    let began;
    do {
      began = Date.now();
      await new Promise((resolve) => setTimeout(resolve, 5));
    } while (Date.now() - began >= 16);
  });
}

/** Tries a lesson's next choice, or else presses the button that leads on. */
export async function leadOn(page) {
  await page.locator(".choice:not(.right, .wrong), .onward:enabled").last().click();
  await drawn(page);
}

/** One <offset-lab> element: its methods, and its buttons by the names that a user sees. */
export function figure(page, selector = "offset-lab") {
  const element = page.locator(selector).first();
  const shown = async (action) => {
    const result = await action;
    await drawn(page);
    return result;
  };
  const invoke = (method, ...args) => element.evaluate((lab, [method, args]) => lab[method](...args), [method, args]);
  // A run that plays is never finished with drawing.
  const call = (method, ...args) => (method === "play" ? invoke(method) : shown(invoke(method, ...args)));
  const button = (name) => element.getByRole("button", { name, exact: true });
  const report = () => invoke("report");
  return {
    element,
    call,
    button,
    report,
    ready: () => element.evaluate((lab) => customElements.whenDefined("offset-lab").then(() => lab.ready)),
    click: (name) => shown(button(name).first().click()),
    /** Chooses from the header's menu. */
    more: async (name) => {
      await button("More").first().click();
      await shown(button(name).click());
    },
    /** Each chip's owner, or null in the tray. */
    owners: () =>
      element.locator("[data-chip]").evaluateAll((chips) => chips.map((chip) => chip.getAttribute("data-owner"))),
    group: async (name = "billing") => (await report()).groups[name],
    wait: async (seconds) => call("seek", (await report()).time_ms + seconds * 1000),
  };
}

/** Changes a setting in the open dialog. */
export async function set(page, name, value) {
  const field = page.getByRole("dialog").locator(`.setting [name="${name}"]`);
  if (await field.evaluate((element) => element.matches("select"))) return field.selectOption(value);
  await field.fill(value);
  await field.press("Enter");
}

/** Holds back the answer to a request. The function that it returns lets it through, and waits for it to arrive. */
export async function holdBack(page, pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return async () => {
    const arrived = page.waitForResponse(pattern);
    release();
    await (await arrived).finished();
    await page.waitForTimeout(300);
  };
}

/** Texts that overflow what is meant to hold them: a box, a field, or in a drawing its card or column. */
export function clipped(page) {
  return page
    .locator(
      ".lesson, .lesson *, button, .sentence p, .pill, label span, .drawer select, .card text, .coordinator text, .working text",
    )
    .evaluateAll((all) => {
      const isClipped = (one) => {
        if (one.matches("select")) {
          const ruler = new OffscreenCanvas(1, 1).getContext("2d");
          ruler.font = `${getComputedStyle(one).fontSize} ${getComputedStyle(one).fontFamily}`;
          return (
            one.clientWidth > 0 && ruler.measureText(one.selectedOptions[0]?.text ?? "").width > one.clientWidth - 30
          );
        }
        if (!one.matches("text"))
          return !one.matches(".title > .name") && one.clientWidth && one.scrollWidth > one.clientWidth + 2;
        const holder = one.closest(".card, .coordinator") ?? one.closest(".working").querySelector(".sheet");
        return one.textContent && one.getBoundingClientRect().right > holder.getBoundingClientRect().right;
      };
      return all.filter(isClipped).map((one) => one.textContent);
    });
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const headers = { "content-security-policy": STRICT_POLICY };
      const server = await serve({ "/lab/": process.env.SITE ?? "dist" }, { headers });
      await use({ ...server, url: `${server.origin}/lab/` });
      server.close();
    },
    { scope: "worker" },
  ],

  /** Console errors fail the test, unless it takes them out of this list. */
  errors: [
    async ({ page }, use) => {
      const errors = [];
      const isIcon = (message) => message.location().url.endsWith("/favicon.ico");
      page.on("console", (message) => message.type() === "error" && !isIcon(message) && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(error.message));
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],

  /** Opens the app at an address. It is paused before its first frame, so the clock is the same on every machine. */
  open: async ({ page, site }, use) => {
    await use(async (fragment = "", on = page) => {
      const pausing = await on.addInitScript(() => {
        customElements.whenDefined("offset-lab").then(() => document.querySelector("offset-lab").pause());
      });
      await on.goto(site.url + fragment);
      await pausing.dispose();
      const lab = figure(on);
      await lab.ready();
      await lab.call("pause");
      return lab;
    });
  },
});

export { expect };
