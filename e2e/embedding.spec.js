import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, figure, offsetlab, test } from "./lab.js";
import { serve } from "./serve.js";

const SCRIPT = '<script type="module" src="/lab/offset-lab.js"></script>';
const IDLE = 'src="/lab/scenarios/idle-consumer.toml"';
const html = (body, head = SCRIPT) =>
  `<!doctype html><html lang="en"><title>Docs</title>${head}<body>${body}</body></html>`;

async function visit(page, site, body, head) {
  const path = `/${test.info().testId}.html`;
  site.pages[path] = html(body, head);
  await page.goto(site.origin + path);
}

/** Counts the frames and timers that the page asks for during half a second. */
async function wakeups(page) {
  await page.waitForTimeout(700);
  return page.evaluate(async () => {
    const { requestAnimationFrame, setTimeout } = window;
    let count = 0;
    window.requestAnimationFrame = (...args) => (count++, requestAnimationFrame(...args));
    window.setTimeout = (...args) => (count++, setTimeout(...args));
    await new Promise((done) => setTimeout(done, 500));
    Object.assign(window, { requestAnimationFrame, setTimeout });
    return count;
  });
}

test("the loader is small", () => {
  expect(gzipSync(readFileSync("assets/offset-lab.js")).length).toBeLessThan(5000);
});

test("a scenario comes from src, a lesson or a pre, and the host is left alone", async ({ page, site }) => {
  const inline = `version = 1\nview.caption = "&lt;img src=x&gt;"\ntopics = [{ name = "inline", partitions = 2 }]`;
  const [lesson] = Object.keys(JSON.parse(readFileSync("assets/lessons/index.json", "utf8")));
  const twice = SCRIPT + SCRIPT.replace(".js", ".js?again");
  const body = `<offset-lab id="a" ${IDLE}></offset-lab><offset-lab id="b" lesson="${lesson}"></offset-lab>
    <offset-lab id="c"><pre>${inline}</pre></offset-lab>`;
  await visit(page, site, body, twice);
  const address = page.url();
  await Promise.all(["#a", "#b", "#c"].map((id) => figure(page, id).ready()));
  await expect(page.locator("#a .card")).toHaveCount(4);
  await expect(page.locator("#b .say")).toBeVisible();
  await expect(page.locator("#c .foot .hint")).toHaveText("<img src=x>");
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await page.keyboard.press("a");
  await figure(page, "#a").click("+ Add consumer");
  await expect(page.locator("#a .card")).toHaveCount(5);
  expect([page.url(), await page.evaluate(() => localStorage.length + sessionStorage.length)]).toEqual([address, 0]);

  const [playground] = await Promise.all([page.waitForEvent("popup"), page.locator("#a").getByRole("link").click()]);
  await expect(playground.locator(".card")).toHaveCount(5);
});

test("ten figures share one late download, are independent, and rest when unseen", async ({ page, site }) => {
  const fetched = [];
  page.on("request", (request) => request.url().includes(".wasm") && fetched.push(request.url()));
  const figures = Array.from({ length: 10 }, (_, n) => `<offset-lab id="f${n}" ${IDLE}></offset-lab>`);
  await visit(page, site, `${"<p>Prose.</p>".repeat(80)}${figures.join("")}`);
  expect([await wakeups(page), fetched.length]).toEqual([0, 0]);
  for (let n = 0; n < 10; n++) {
    await page.locator(`#f${n}`).scrollIntoViewIfNeeded();
    await expect(page.locator(`#f${n} .card`)).toHaveCount(4);
  }
  await figure(page, "#f9").click("+ Add consumer");
  await expect(page.locator(".card")).toHaveCount(41);
  expect(await wakeups(page)).toBeGreaterThan(0);
  await page.evaluate(() => scrollTo(0, 0));
  expect([await wakeups(page), fetched]).toEqual([0, [...new Set(fetched)]]);
});

test("a paused figure and a hidden tab rest, a moved figure goes on, and a removed one is freed", async ({
  page,
  site,
}) => {
  await visit(page, site, `<offset-lab paused ${IDLE}></offset-lab><div></div>`);
  const lab = figure(page);
  await lab.call("seek", 12_000);
  expect(await wakeups(page)).toBe(0);
  await lab.element.evaluate((element) => document.querySelector("div").append(element));
  await page.waitForTimeout(100);
  expect((await lab.report()).time_ms).toBe(12_000);
  await lab.call("play");
  expect(await wakeups(page)).toBeGreaterThan(0);
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  expect(await wakeups(page)).toBe(0);
  const handle = await lab.element.elementHandle();
  await handle.evaluate((element) => element.remove());
  await expect.poll(() => handle.evaluate((element) => element.shadowRoot.querySelectorAll("*").length)).toBe(1);
  await handle.evaluate((element) => document.body.append(element));
  await expect(page.locator(".card")).toHaveCount(4);
});

test("a bad scenario, a missing file and a panic each stay in their own figure", async ({ page, site, errors }) => {
  const body = `<offset-lab id="bad"><pre>version = 1\ntopix = 1</pre></offset-lab><offset-lab id="missing" src="no.toml"></offset-lab>
    <offset-lab id="doomed" paused ${IDLE}></offset-lab><offset-lab id="good" paused ${IDLE}></offset-lab>`;
  await visit(page, site, body);
  await expect(page.locator("#bad").getByRole("alert")).toContainText("Line 2");
  await expect(page.locator("#missing").getByRole("alert")).toContainText("404");
  const [doomed, good] = [figure(page, "#doomed"), figure(page, "#good")];
  await Promise.all([doomed.ready(), good.ready()]);
  // Yew panics when it cannot insert a node, which is a real panic without a trap in the product.
  await doomed.element.evaluate(async (element) => {
    const { insertBefore } = Node.prototype;
    Node.prototype.insertBefore = () => {
      Node.prototype.insertBefore = insertBefore;
      throw new Error("refused");
    };
    element.shadowRoot.querySelector("[data-point=add]").click();
  });
  await expect(page.locator("#doomed").getByRole("alert")).toContainText("this is a bug");
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByText("Save your run").click()]);
  expect(readFileSync(await file.path(), "utf8")).toContain("add_consumer");
  await good.click("+ Add consumer");
  await expect(page.locator("#good .card")).toHaveCount(5);
  await doomed.click("Start again");
  await expect(page.locator("#doomed .card")).toHaveCount(4);
  expect(errors.splice(0).filter((error) => !/404|unreachable|Error: refused/.test(error))).toEqual([]);
});

test("a figure from another origin follows the host's theme and language, and none of its other styles", async ({
  page,
  site,
}) => {
  const style = `<style>html.dark { color: #eee } body { letter-spacing: 9px } button, p { color: red !important }
    offset-lab { --offset-lab-accent: rgb(1, 2, 3) }</style>`;
  const pages = { "/index.html": html("<offset-lab paused></offset-lab>", style + SCRIPT.replace("/lab/", site.url)) };
  const host = await serve({}, { pages });
  await page.goto(host.origin);
  const add = page.locator("[data-point=add]");
  await expect(add).toHaveCSS("background-color", "rgb(1, 2, 3)");
  await expect(page.locator(".sentence p")).toHaveCSS("letter-spacing", "normal");
  await expect(page.locator(".sentence p")).toHaveCSS("color", "rgb(27, 36, 51)");
  await page.evaluate(() => Object.assign(document.documentElement, { className: "dark", lang: "ru" }));
  await expect(page.locator(".lab.dark")).toHaveAttribute("lang", "ru");
  await expect(add).toContainText(/[а-я]/);
  await figure(page).element.evaluate((element) => element.setAttribute("theme", "light"));
  await expect(page.locator(".lab.dark")).toHaveCount(0);
  host.close();
});

test("prose can drive a figure and hear from it", async ({ page, site }) => {
  await visit(page, site, '<offset-lab paused controls="none"></offset-lab>');
  const heard = await page.evaluate(async () => {
    const [lab, heard] = [document.querySelector("offset-lab"), []];
    await lab.ready;
    for (const type of ["rebalance", "commit", "error"])
      lab.addEventListener(type, (event) => heard.push([type, event.detail]));
    await lab.act({ add_consumer: { group: "billing" } });
    await lab.seek(20_000);
    await lab.act({ rebalance: { group: "biling" } }).catch((error) => heard.push(["rejected", error.message]));
    return Object.fromEntries(heard);
  });
  expect(heard).toMatchObject({ rebalance: { group: "billing", count: 2 }, commit: { group: "billing" } });
  expect([heard.rejected, heard.rejected.includes("“billing”?")]).toEqual([heard.error.message, true]);
  await expect(page.locator("offset-lab button")).toHaveCount(0);
});

test("the scene attribute chooses the scene, over the scenario's own choice", async ({ page, site }) => {
  const scenario = readFileSync("assets/scenarios/opening.toml", "utf8").replace(
    "[view]",
    '[view]\nscene = "assignment"',
  );
  await visit(page, site, `<offset-lab paused controls="none"><pre>${scenario}</pre></offset-lab>`);
  await expect(page.locator(".member")).toHaveCount(2);
  await expect(page.locator("offset-lab :is(button, .tape)")).toHaveCount(0);
  for (const [scene, shown] of [
    ["brokers", ".replica.leads"],
    ["protocol", ".arrow"],
    ["offsets", ".tape"],
  ]) {
    await figure(page).element.evaluate((element, scene) => element.setAttribute("scene", scene), scene);
    await expect(page.locator(shown).first()).toBeVisible();
  }
});

test("both snippets show the run as chosen, on another origin with only the policy that the dialog names", async ({
  open,
  page,
  site,
}) => {
  const lab = await open();
  await lab.click("+ Add consumer");
  await lab.click("Brokers");
  await lab.click("Share");
  await lab.click("Embed in a page…");
  await page.getByRole("combobox", { name: "Theme" }).selectOption("dark");
  await page.getByRole("checkbox", { name: "loop" }).uncheck();
  await page.getByRole("combobox", { name: "Language" }).selectOption("ru");
  await page.getByText("Panels: 1 of 9").click();
  await page.getByRole("checkbox", { name: "Event log" }).click();
  await page.getByText("Buttons: 4 of 11").click();
  await page.getByRole("checkbox", { name: "Add consumer" }).click();
  const isAsChosen = async (shown) => {
    await expect(shown.locator(".figure.dark[lang=ru] .scene .brokers")).toBeVisible();
    await expect(shown.locator(".card")).toHaveCount(3);
    await expect(shown.locator(".log")).toBeVisible();
    await expect(shown.locator("[data-point=add]")).toHaveCount(0);
  };
  await isAsChosen(page.locator(".preview"));
  const [element, frame] = await Promise.all([0, 1].map((n) => page.locator(".drawer textarea").nth(n).inputValue()));
  for (const [snippet, policy, shown] of [
    [element, `script-src ${site.url} 'wasm-unsafe-eval'; connect-src ${site.url}`, page],
    [frame, `frame-src ${site.url}`, page.frameLocator("iframe")],
  ]) {
    const headers = { "content-security-policy": `default-src 'self'; ${policy}` };
    const host = await serve({}, { pages: { "/index.html": html(snippet, "") }, headers });
    await page.goto(host.origin);
    await isAsChosen(shown);
    host.close();
  }
});

const PROSE = "<p>Prose.</p>".repeat(40);

test("Reset returns to the author's group, scene and moment, and fires no old event", async ({ page, site }) => {
  const scenario = readFileSync("assets/scenarios/independent-groups.toml", "utf8").replace(
    "[view]",
    '[view]\ngroup = "b"',
  );
  const link = offsetlab(["link", "-", "--at", "20s"], scenario).trim();
  await visit(page, site, `<offset-lab paused controls="full" scene="protocol" link="${link}"></offset-lab>`);
  const lab = figure(page);
  await lab.ready();
  const authors = await lab.report();
  await lab.click("Brokers");
  await lab.click("a");
  await lab.call("seek", 0);
  await lab.click("+ Add consumer");
  await page.evaluate(() => {
    window.heard = [];
    for (const type of ["rebalance", "commit"]) addEventListener(type, () => window.heard.push(type));
  });
  await lab.click("Start again");
  await expect.poll(lab.report).toEqual(authors);
  await expect(page.locator(".group .title .name")).toHaveText("b");
  await expect(lab.button("Protocol")).toHaveAttribute("aria-pressed", "true");
  expect(await page.evaluate(() => window.heard)).toEqual([]);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 667 }, hasTouch: true });
  const scrolled = (page) => page.evaluate(() => scrollY);
  const moveTo = (control, block) => control.evaluate((control, block) => control.scrollIntoView({ block }), block);

  for (const [host, markup] of [
    ["a long page", '<offset-lab paused controls="full"></offset-lab>'],
    ["an iframe", '<iframe src="/lab/embed.html?paused&controls=full" width="100%" height="1400"></iframe>'],
  ]) {
    test(`a figure's dialogs, panels and refusals open in view in ${host}`, async ({ page, site }) => {
      await visit(page, site, PROSE + markup + PROSE);
      await moveTo(page.locator("iframe, offset-lab"), "start");
      const lab = figure(host === "an iframe" ? page.frameLocator("iframe") : page);
      await lab.ready();
      const shown = (selector) => lab.element.locator(selector);
      const opens = async (control, block, selector) => {
        await moveTo(control, block);
        await control.tap();
        await expect(shown(selector)).toBeInViewport({ ratio: 0.99 });
        if (selector !== ".player .area") await shown(selector).getByRole("button", { name: "Close" }).tap();
      };
      await lab.click("KIP-848");
      await lab.wait(30);
      for (const block of ["start", "end"]) {
        await opens(lab.button("Rebalance"), block, ".notice");
        await opens(lab.button("Settings"), block, ".drawer");
        await opens(shown(".partition > button").first(), block, ".drawer");
        await opens(lab.button("Describe"), block, ".player .area");
      }
      await lab.more("Help");
      await expect(shown(".drawer")).toBeInViewport({ ratio: 0.99 });
    });
  }

  test("a figure scrolls its host only for a click, and only if it has to", async ({ page, site }) => {
    const scenario = readFileSync("assets/scenarios/opening.toml", "utf8");
    const warned = `<offset-lab paused controls="full"><pre>${scenario}config.receive.buffer.bytes = 1</pre></offset-lab>`;
    await visit(page, site, PROSE + warned + PROSE);
    const lab = figure(page);
    await lab.ready();
    await expect(page.locator(".notice")).toContainText("receive.buffer.bytes");
    expect(await scrolled(page)).toBe(0);
    await moveTo(lab.button("Settings"), "center");
    const before = await scrolled(page);
    await lab.click("Settings");
    await expect(page.locator(".drawer")).toBeInViewport({ ratio: 0.99 });
    expect(await scrolled(page)).toBe(before);
    await page.evaluate(() => {
      scrollTo(0, 0);
      document.documentElement.lang = "ru";
    });
    await expect(page.locator(".drawer")).toContainText(/[а-я]/);
    expect(await scrolled(page)).toBe(0);
  });

  const FIGURES = ["offsets", "assignment", "protocol", "brokers"].map((scene) => ["opening", scene]);
  for (const [example, scene] of [
    ...FIGURES,
    ["idle-consumer", "offsets"],
    ["independent-groups", "offsets"],
    ["range-skew", "offsets"],
  ]) {
    test(`the iframe snippet fits its frame: ${example}, ${scene}`, async ({ open, page, site }) => {
      const lab = await open(offsetlab(["link", `assets/scenarios/${example}.toml`, "--at", "15s"]).trim());
      await lab.more("Embed");
      await page.getByRole("combobox", { name: "Scene" }).selectOption(scene);
      await visit(page, site, await page.locator(".snippets textarea").last().inputValue(), "");
      const frame = page.frameLocator("iframe");
      await expect(frame.locator(".card").first()).toBeVisible();
      const beyond = (part) => frame.locator(part).evaluate((part) => part.scrollHeight - part.clientHeight);
      const overflows = (...parts) => expect.poll(() => Promise.all(parts.map(beyond)));
      for (const width of [375, 700]) {
        await page.setViewportSize({ width, height: 667 });
        await expect(frame.locator(width === 375 ? ".lab.narrow" : ".lab.medium")).toBeVisible();
        await overflows("html", ".content", ".upper").toEqual([0, 0, 0]);
      }
      await page.locator("iframe").evaluate((frame) => (frame.height = "320"));
      await overflows("html", ".content").toEqual([0, 0]);
      await expect(frame.getByRole("button", { name: "Start again" })).toBeInViewport({ ratio: 1 });
    });
  }
});

// Playwright drives only its own build of Firefox, so the page reports back by itself.
test("a figure runs in Firefox", async ({ site }, { outputDir }) => {
  const script = `<script type="module">
    import "${site.url}offset-lab.js";
    const lab = document.querySelector("offset-lab");
    const tell = (result) => fetch("/result?" + encodeURIComponent(JSON.stringify(result)));
    lab.ready.then(async () => {
      lab.shadowRoot.querySelector("[data-point=add]").click();
      await lab.seek(20000);
      // A headless window has no width at first.
      while (!lab.shadowRoot.querySelector(".wire")) await new Promise(requestAnimationFrame);
      const fill = getComputedStyle(lab.shadowRoot.querySelector(".look-committed rect")).fill;
      tell({ members: lab.report().groups.billing.member_count, wires: lab.shadowRoot.querySelectorAll(".wire").length, fill });
    }).catch((error) => tell(error.message));
  </script>`;
  let result;
  const host = createServer((request, response) => {
    if (request.url.startsWith("/result?")) result = JSON.parse(decodeURIComponent(request.url.slice(8)));
    response.writeHead(200, { "content-type": "text/html" }).end(html("<offset-lab paused></offset-lab>", script));
  });
  await new Promise((listening) => host.listen(0, "127.0.0.1", listening));
  mkdirSync(outputDir, { recursive: true });
  // A proxy that is the test's own host keeps Firefox's start-up requests on loopback.
  const proxy = {
    type: 1,
    http: "127.0.0.1",
    ssl: "127.0.0.1",
    http_port: host.address().port,
    ssl_port: host.address().port,
  };
  const preferences = Object.entries(proxy).map(
    ([name, value]) => `user_pref("network.proxy.${name}", ${JSON.stringify(value)});`,
  );
  writeFileSync(`${outputDir}/user.js`, preferences.join("\n"));
  const args = ["--headless", "--no-remote", "--profile", outputDir, `http://127.0.0.1:${host.address().port}/`];
  const env = { ...process.env, HOME: outputDir };
  const firefox = execFile(process.env.FIREFOX ?? "firefox-esr", args, { env });
  try {
    await expect.poll(() => result, { timeout: 80_000 }).toEqual({ members: 3, wires: 6, fill: "rgb(236, 239, 244)" });
  } finally {
    firefox.kill();
    host.close();
  }
});

test("an author's mistakes in the attributes are named", async ({ page, site }) => {
  const warnings = [];
  page.on("console", (message) => message.type() === "warning" && warnings.push(message.text()));
  site.pages["/home.html"] = "<!doctype html><title>Home</title>";
  await visit(page, site, `<offset-lab paused scene="Brokers" controls="picture"></offset-lab>`);
  const lab = figure(page);
  await expect(page.locator(".scene .brokers")).toBeVisible();
  expect(warnings).toEqual(["Offset Lab ignores controls=“picture”. It takes one of: simple, full, none."]);
  for (const [src, cause] of [
    ["/home.html", "returned a web page, not a scenario"],
    ["/lab/index.html#run=1.2.abc", "Put it in the link attribute"],
  ]) {
    await lab.element.evaluate((lab, src) => lab.setAttribute("src", src), src);
    await expect(page.getByText(cause)).toBeVisible();
  }
});
