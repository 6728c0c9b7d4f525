// Loads the part of the wasm that the first diagram does not need. `tools/split.js` cuts it off, and ties this file in.

const address = new URL(`offsetlab-deferred.wasm${new URL(import.meta.url).search}`, import.meta.url).href;

/** @type {WebAssembly.Module | undefined} Compiled once, for all of a page's figures. */
let compiled;
/** @type {Promise<WebAssembly.Module> | undefined} */
let coming;

/** @param {unknown} error */
const failure = (error) => new Error(`Could not load ${address} (${error instanceof Error ? error.message : error}).`);

async function download() {
  try {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return (compiled = await WebAssembly.compile(await response.arrayBuffer()));
  } catch (error) {
    coming = undefined;
    throw failure(error);
  }
}

/** A call into wasm cannot be suspended, so one that needs this part before it is here has to block. */
function downloadAtOnce() {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    // A request that blocks can only give text. This encoding keeps each byte in a character of its own.
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    if (request.status !== 200) throw new Error(`HTTP ${request.status}`);
    return new WebAssembly.Module(Uint8Array.from(request.responseText, (character) => character.charCodeAt(0)));
  } catch (error) {
    throw failure(error);
  }
}

/**
 * An instance of the deferred part writes its functions into the first part's table, over their placeholders.
 * @param {() => WebAssembly.Exports} first The exports of one instance of the first part.
 * @param {string} table The table's name among them.
 */
export function defer(first, table) {
  let isComplete = false;

  /** @param {WebAssembly.Module} module */
  function link(module) {
    if (!isComplete) new WebAssembly.Instance(module, { primary: first() });
    isComplete = true;
  }

  /** @param {number} slot @param {unknown[]} args */
  function standIn(slot, args) {
    link((compiled ??= downloadAtOnce()));
    return /** @type {WebAssembly.Table} */ (first()[table]).get(slot)(...args);
  }

  /** @type {ProxyHandler<object>} Each placeholder is imported under the number of its slot. */
  const bySlot = {
    get:
      (_, slot) =>
      (/** @type {unknown[]} */ ...args) =>
        standIn(Number(slot), args),
  };
  return {
    placeholders: new Proxy({}, bySlot),
    complete: async () => link(compiled ?? (await (coming ??= download()))),
  };
}
