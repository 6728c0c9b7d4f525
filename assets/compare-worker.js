// Runs the jobs of a comparison, with the wasm that the page has compiled.

/** @import { Engine } from "./engine.d.ts" */

/** @type {Promise<Engine> | undefined} */
let started;

/** @param {string} glue @param {WebAssembly.Module} module @returns {Promise<Engine>} */
async function start(glue, module) {
  const engine = await import(glue);
  await engine.default({ module_or_path: module });
  await engine.complete?.();
  return engine;
}

// The reply is the answer as JSON, an empty text if the run failed, or null if the wasm could not be started.
onmessage = async (/** @type {MessageEvent<[string, WebAssembly.Module, string]>} */ { data: [glue, module, job] }) => {
  const engine = await (started ??= start(glue, module)).catch(() => null);
  try {
    postMessage(engine && engine.run_job(job));
  } catch {
    postMessage("");
  }
};
