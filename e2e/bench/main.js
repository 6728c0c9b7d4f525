// Measures the built page in Chromium: `node e2e/bench/main.js [MEASURE]`. RELEASE names the first release's site.
import { figures, frames, huge, large } from "./frames.js";
import { closeAll } from "./page.js";
import { comparing, memory, seeking } from "./runs.js";
import { download, starting } from "./start.js";

try {
  for (const measure of [download, starting, frames, large, figures, seeking, comparing, memory, huge]) {
    if ((process.argv[2] ?? measure.name) === measure.name) await measure();
  }
} finally {
  await closeAll();
}
