// A plain static host on loopback, for tests and benchmarks.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** Serves each directory of `mounts` under its path, and each text of `pages` at its own. */
export async function serve(mounts, { pages = {}, headers = {} } = {}) {
  const server = createServer(async (request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname));
    const file = path.endsWith("/") ? `${path}index.html` : path;
    const [prefix, directory] = Object.entries(mounts).find(([mount]) => file.startsWith(mount)) ?? [];
    const read = (name) => readFile(join(directory, name.slice(prefix.length)));
    const body = pages[file] ?? (directory && (await read(file).catch(() => undefined)));
    response.writeHead(body === undefined ? 404 : 200, {
      "content-type": `${TYPES[extname(file)] ?? "application/octet-stream"}; charset=utf-8`,
      "access-control-allow-origin": "*",
      "cache-control": "max-age=600",
      ...headers,
    });
    response.end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, pages, close };
}

export const launchOptions = {
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};
