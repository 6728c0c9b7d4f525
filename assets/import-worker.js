// Runs the importer away from the page's thread. It is fetched only when the import page is opened.

/** @typedef {{ translations: string[], pluralForm: (count: number) => number }} Language */
/** @typedef {{ answer: (text: string, request: string, language: Language) => string }} Importer */

const CATALOGUES = ["reading", "findings", "logs", "page"];

/** @param {string} name */
async function download(name) {
  // The names carry no version, so a cached copy has to be checked.
  const response = await fetch(new URL(name, import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response;
}

/** @returns {Promise<Importer>} */
async function loadImporter() {
  const [glue, wasm] = await Promise.all([
    import(new URL("offsetlab-importer.js", import.meta.url).href),
    download("offsetlab-importer_bg.wasm"),
  ]);
  // Not streamed: many static hosts do not know the wasm media type.
  await glue.default({ module_or_path: await wasm.arrayBuffer() });
  return glue;
}

/**
 * @param {string} code
 * @returns {Promise<Language>}
 */
async function loadLanguage(code) {
  const names =
    code === "en" ? [] : [`locales/${code}.toml`, ...CATALOGUES.map((part) => `locales/import/${part}.${code}.toml`)];
  const rules = new Intl.PluralRules(code);
  /** @type {string[]} */
  const used = rules.resolvedOptions().pluralCategories;
  const forms = ["zero", "one", "two", "few", "many", "other"].filter((form) => used.includes(form));
  return {
    translations: await Promise.all(names.map(async (name) => (await download(name)).text())),
    pluralForm: (count) => forms.indexOf(rules.select(count)),
  };
}

/** @type {Promise<Importer> | undefined} */
let importer;
/** @type {Record<string, Promise<Language>>} */
const languages = {};

// A request is the text, the question as JSON and a language's code. The reply is JSON, or null if this failed.
onmessage = async (/** @type {MessageEvent<[string, string, string]>} */ { data: [text, request, code] }) => {
  try {
    const [{ answer }, language] = await Promise.all([
      (importer ??= loadImporter()),
      (languages[code] ??= loadLanguage(code)),
    ]);
    postMessage(answer(text, request, language));
  } catch {
    postMessage(null);
  }
};
