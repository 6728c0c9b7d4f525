// A plain static host on loopback, for tests, benchmarks and the build.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { gzipSync } from "node:zlib";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/**
 * Serves each directory of `mounts` under its path, and each of `pages` at its own.
 * @param {Record<string, string>} mounts
 * @param {{ pages?: Record<string, string | Buffer>, headers?: Record<string, string>, gzip?: boolean }} options
 */
export async function serve(mounts, { pages = {}, headers = {}, gzip = false } = {}) {
  /** @type {Record<string, Buffer>} Each file is compressed once, so that a benchmark does not time it. */
  const compressed = {};
  const server = createServer(async (request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url ?? "/", "http://127.0.0.1").pathname));
    const file = path.endsWith("/") ? `${path}index.html` : path;
    const [prefix = "", directory] = Object.entries(mounts).find(([mount]) => file.startsWith(mount)) ?? [];
    const body =
      pages[file] ?? (directory && (await readFile(join(directory, file.slice(prefix.length))).catch(() => undefined)));
    response.writeHead(body === undefined ? 404 : 200, {
      "content-type": `${TYPES[extname(file)] ?? "application/octet-stream"}; charset=utf-8`,
      "access-control-allow-origin": "*",
      "cache-control": "max-age=600",
      ...(gzip && { "content-encoding": "gzip" }),
      ...headers,
    });
    response.end(gzip ? (compressed[file] ??= gzipSync(body ?? "", { level: 9 })) : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { origin: `http://127.0.0.1:${port}`, pages, close };
}

export const launchOptions = {
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};
