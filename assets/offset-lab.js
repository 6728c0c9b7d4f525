// The <offset-lab> element. Each figure runs its own instance of one compiled wasm.

/** @import { Engine, Rescue } from "./engine.d.ts" */

// The build fills this in, so that a browser never mixes two releases.
const BUILD = "";
const base = new URL(".", import.meta.url);
const SOURCES = ["src", "lesson", "link"];
const FRAME = `:host{all:initial;display:block}:host([hidden]){display:none}
:host{--usual:522px;--narrow:672px}:host(:where([controls=none],[loop]:not([controls]))){--usual:248px;--narrow:248px}
:host([lesson]){--usual:412px;--narrow:581px}:host([controls=full]){--usual:1015px;--narrow:1393px}
.mount{display:grid;grid-template-columns:minmax(0,1fr)}.mount:empty{min-height:var(--offset-lab-height,var(--usual))}
@media(max-width:680px){.mount:empty{min-height:var(--offset-lab-narrow-height,var(--narrow))}}
.fault{font:15px/1.5 system-ui,sans-serif;padding:16px;border:1px solid #b3261e;border-radius:10px;color:#8c1d18;background:#fdeeec}`;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
/** @type {Engine[]} A module is never collected, so a removed figure's instance waits here for the next. */
const spare = [];
let instances = 0;
/** @type {CSSStyleSheet | undefined} */
let styles;

/** @param {string} text */
function sheet(text) {
  const made = new CSSStyleSheet();
  made.replaceSync(text);
  return made;
}

/** @param {boolean} isOpening It needs no deferred code. @returns {Promise<Engine>} */
async function takeEngine(isOpening) {
  const reused = spare.pop();
  if (reused) return reused;
  const wasm = new URL(`offsetlab-web_bg.wasm${BUILD}`, base).href;
  compiled ??= fetch(wasm)
    .then(async (response) => {
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      // Not streamed: many static hosts do not know the wasm media type.
      return WebAssembly.compile(await response.arrayBuffer());
    })
    .catch((error) => {
      compiled = undefined;
      throw new Error(`Could not load ${wasm} (${error.message}).`);
    });
  // The fragment makes this a separate module without a separate download.
  const glue = new URL(`offsetlab-web.js${BUILD}#${instances++}`, base).href;
  const [engine, module] = await Promise.all([import(/* webpackIgnore: true */ /* @vite-ignore */ glue), compiled]);
  await engine.default({ module_or_path: module });
  if (!isOpening) await engine.complete?.();
  return engine;
}

/** Light text means a dark page, whatever the site calls its themes. @param {Element} element */
function looksDark(element) {
  const color = getComputedStyle(element).color;
  const [first = 0, green = 0, blue = 0] = color.match(/[\d.]+/g)?.map(Number) ?? [];
  if (color.startsWith("rgb")) return first + green + blue > 384;
  return first > (/^(lab|lch)/.test(color) ? 50 : 0.5);
}

/** Whether an exception has passed through an engine that is not at work. @param {Engine} engine @param {number} rest */
function wasInterrupted(engine, rest) {
  try {
    return engine.stack_position() !== rest;
  } catch {
    return true;
  }
}

// A server that renders pages has nothing to extend.
class OffsetLab extends (globalThis.HTMLElement ?? Object) {
  static observedAttributes = [...SOURCES, "controls", "scene", "theme", "lang", "paused", "loop"];

  #root = this.attachShadow({ mode: "open" });
  /** @type {Engine | undefined} */
  #engine;
  /** @type {Promise<void> | undefined} */
  #opened;
  /** @type {Promise<unknown>} Calls run one after another. */
  #queue = Promise.resolve();
  /** @type {AbortController | undefined} */
  #watching;
  /** @type {boolean | undefined} */
  #playing;
  /** @type {Rescue | undefined} */
  #rescue;
  /** @type {Set<(error: Error) => void>} A failed engine settles none of its promises. */
  #rejections = new Set();
  /** @type {string | undefined} */
  #failure;
  /** Stops waiting for a scenario that is on its way. */
  #abandon = () => {};
  #calls = 0;
  #stackAtRest = 0;
  #visible = false;
  #heldWidth = 0;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [sheet(FRAME)];
    this.#clear();
    // Docs sites bind single letters, which must not fire while someone types in a figure.
    this.#root.addEventListener("keydown", (event) => {
      if (event.target instanceof Element && event.target.matches("input, textarea, select")) event.stopPropagation();
    });
  }

  connectedCallback() {
    this.#watching?.abort();
    const { signal } = (this.#watching = new AbortController());
    const refresh = () => this.#configure();
    const near = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && this.#open(), {
      rootMargin: "600px",
    });
    const inView = new IntersectionObserver((seen) => {
      this.#visible = seen.at(-1)?.isIntersecting ?? false;
      refresh();
    });
    const size = new ResizeObserver(() => {
      refresh();
      this.#holdHeight();
    });
    // A theme's colours may still be fading in when its attribute changes.
    const host = new MutationObserver(() => [0, 500].forEach((wait) => setTimeout(refresh, wait)));
    [near, inView, size].forEach((observer) => observer.observe(this));
    [document.documentElement, document.body].forEach((node) => host.observe(node, { attributes: true }));
    signal.addEventListener("abort", () => [near, inView, size, host].forEach((observer) => observer.disconnect()));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh, { signal });
    document.addEventListener("visibilitychange", refresh, { signal });
    addEventListener("error", (event) => this.#suspect(event.error ?? event.message), { signal });
    addEventListener("unhandledrejection", (event) => this.#suspect(event.reason), { signal });
    if (this.hasAttribute("app")) this.#open();
  }

  disconnectedCallback() {
    this.#watching?.abort();
    // A figure that is only being moved is back before this runs.
    setTimeout(() => {
      this.#queue = this.#queue.then(() => this.isConnected || this.#release());
    });
  }

  /** @param {string} name @param {string | null} before @param {string | null} after */
  attributeChangedCallback(name, before, after) {
    if (before === after) return;
    if (name === "paused") this.#setPlaying(after === null);
    if (SOURCES.includes(name) && this.#opened) {
      if (!this.#calls) this.#abandon();
      this.#opened = undefined;
      this.#open();
    }
    this.#configure();
  }

  get ready() {
    return this.#open();
  }

  /** @param {string} text */
  load(text) {
    if (this.#failure) this.#opened = undefined;
    const loaded = this.#call((engine) => engine.load(String(text)));
    this.#setReady(this.#open().catch((error) => loaded.catch(() => Promise.reject(error))));
    return loaded;
  }

  play() {
    this.#setPlaying(true);
  }

  pause() {
    this.#setPlaying(false);
  }

  /** @param {number} ms */
  seek(ms) {
    return this.#call((engine) => engine.seek(Number(ms)));
  }

  /** @param {object} action */
  act(action) {
    return this.#call((engine) => engine.act(JSON.stringify(action) ?? "null"));
  }

  report() {
    return JSON.parse(this.#guard(() => this.#running().report()));
  }

  scenario() {
    return this.#guard(() => this.#running().scenario());
  }

  #running() {
    if (!this.#engine) throw new Error(this.#failure ?? "This figure is not running. Wait for its `ready` promise.");
    return this.#engine;
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    this.#playing = playing;
    this.#guard(() => this.#engine?.set_playing(playing));
  }

  /** The caller may catch what is thrown, and then the window never hears of it. @template T @param {() => T} call */
  #guard(call) {
    try {
      return call();
    } catch (error) {
      this.#suspect(error);
      throw error;
    }
  }

  /** @param {unknown} error It may be anybody's. */
  #suspect(error) {
    const engine = this.#engine;
    // Later, since the engine may be at work further down the stack.
    setTimeout(() => {
      if (!engine || engine !== this.#engine || !wasInterrupted(engine, this.#stackAtRest)) return;
      try {
        engine.halt();
      } finally {
        // Rust reports a panic before it traps, which leaves a failed allocation as the cause of this trap.
        const isFull = error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message);
        this.#fail((isFull && this.#rescue?.memory) || this.#bug(String(error)));
      }
    });
  }

  /** @param {string} cause */
  #bug(cause) {
    return this.#rescue?.bug.replace("{detail}", () => cause) ?? cause;
  }

  /** @param {() => Promise<void>} task */
  #enqueue(task) {
    const done = this.#queue.then(task);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {(engine: Engine) => Promise<void>} call */
  #call(call) {
    this.#open();
    this.#calls++;
    return this.#enqueue(() => this.#unlessFailed(() => call(this.#running())).finally(() => this.#calls--));
  }

  /** @param {() => Promise<void>} call @returns {Promise<void>} */
  #unlessFailed(call) {
    return new Promise((resolve, reject) => {
      const settled = this.#guard(call).then(resolve, reject);
      this.#rejections.add(reject);
      settled.then(() => this.#rejections.delete(reject));
    });
  }

  /** @returns {Promise<void>} */
  #open() {
    if (this.#opened) return this.#opened;
    let isAbandoned = false;
    const abandoned = new Promise((resolve) => (this.#abandon = () => resolve((isAbandoned = true))));
    const opened = this.#enqueue(async () => {
      const engine = this.#engine ?? (await this.#start());
      if (isAbandoned) return;
      const kind = SOURCES.find((name) => this.hasAttribute(name));
      const value = (kind ? this.getAttribute(kind) : this.querySelector("pre")?.textContent) ?? "";
      if (this.#playing !== undefined) engine.set_playing(this.#playing);
      const source = kind === "src" ? new URL(value, document.baseURI).href : value;
      await Promise.race([abandoned, this.#unlessFailed(() => engine.open(kind ?? "text", source))]);
    });
    return this.#setReady(opened.then(() => (isAbandoned ? this.#opened : undefined)));
  }

  /** Nobody need be waiting for it, since a failure is shown in the figure. @param {Promise<void>} opened */
  #setReady(opened) {
    opened.catch(() => {});
    return (this.#opened = opened);
  }

  async #start() {
    this.#rescue = this.#failure = undefined;
    const engine = await takeEngine(this.hasAttribute("app") && !location.hash).catch((error) => {
      this.#fail(error.message);
      throw error;
    });
    this.#enqueue(async () => engine.complete?.());
    styles ??= sheet(engine.styles());
    this.#root.adoptedStyleSheets = [sheet(FRAME), styles];
    this.#stackAtRest = engine.stack_position();
    engine.mount(this.#clear(), base.href, (type, json) => {
      const detail = JSON.parse(json);
      if (type === "rescue") this.#rescue = detail;
      // It waits behind a trap that is already under suspicion, which would be its cause.
      else if (type === "panic") setTimeout(() => engine === this.#engine && this.#fail(this.#bug(detail)));
      // Later, so that a listener can call back in.
      else queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: type !== "error" })));
    });
    this.#engine = engine;
    this.#configure();
    return engine;
  }

  /** A figure grows when it must but does not shrink back, so the text below it does not bob. */
  #holdHeight() {
    const mount = this.#root.querySelector(".mount");
    if (!(mount instanceof HTMLElement) || !mount.querySelector(".figure:not(:has(.top)) .stage")) return;
    const width = this.#heldWidth;
    this.#heldWidth = this.clientWidth;
    mount.style.minHeight = width === this.#heldWidth ? `${mount.offsetHeight}px` : "";
  }

  #clear() {
    const mount = Object.assign(document.createElement("div"), { className: "mount" });
    this.#root.replaceChildren(mount);
    return mount;
  }

  /** @param {string} message */
  #fail(message) {
    const rescue = this.#rescue;
    this.#failure = message;
    this.#rejections.forEach((reject) => reject(new Error(message)));
    this.#rejections.clear();
    this.#engine = undefined;
    this.#queue = Promise.resolve();
    const fault = Object.assign(this.#clear(), { className: "fault", role: "alert", textContent: message });
    if (rescue) {
      const href = URL.createObjectURL(new Blob([rescue.scenario]));
      const save = Object.assign(document.createElement("a"), { href, download: "run.toml", textContent: rescue.save });
      const restart = Object.assign(document.createElement("button"), { textContent: rescue.restart });
      restart.addEventListener("click", () => {
        this.#opened = undefined;
        this.#open();
      });
      fault.append(" ", save, " ", restart);
    }
    queueMicrotask(() => this.dispatchEvent(new CustomEvent("error", { detail: { message } })));
  }

  #release() {
    if (this.#engine) {
      this.#engine.unmount();
      spare.push(this.#engine);
    }
    this.#engine = this.#opened = undefined;
    this.#clear();
  }

  #configure() {
    const app = this.hasAttribute("app");
    const theme = this.getAttribute("theme");
    const pageIsDark = () => looksDark(this.parentElement ?? document.documentElement);
    this.#engine?.configure(
      JSON.stringify({
        app,
        framed: this.hasAttribute("framed"),
        controls: this.getAttribute("controls"),
        scene: this.getAttribute("scene"),
        loop: this.hasAttribute("loop"),
        touch: matchMedia("(pointer: coarse)").matches,
        dark: theme === "dark" || (theme !== "light" && pageIsDark()),
        lang: (app ? this : this.closest("[lang]"))?.getAttribute("lang") || navigator.language,
        width: this.clientWidth,
        visible: this.#visible && !document.hidden,
      }),
    );
  }
}

if (globalThis.customElements && !customElements.get("offset-lab")) customElements.define("offset-lab", OffsetLab);
