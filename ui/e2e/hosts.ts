import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { test as base } from "@playwright/test";
import { inRepository } from "./fixtures";

const types = { ".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml" };
export const subPath = "/docs/v2/raftarium/";

/** A plain file host, with the site under a sub-path and any pages that a test adds. It compresses nothing. */
async function startHost(headers: Record<string, string>) {
  const [pages, fetched] = [new Map<string, string>(), [] as string[]];
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://host").pathname;
    fetched.push(path);
    try {
      const file = path.replace(subPath, "").replace(/^$/, "index.html");
      const body = pages.get(path) ?? readFileSync(inRepository(`static/site/${file}`));
      response.writeHead(200, { "Content-Type": types[extname(file)] ?? "application/octet-stream", ...headers });
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    site: origin + subPath,
    engines: () => fetched.filter((path) => path.endsWith(".wasm")).length,
    /** Adds a file, and returns its URL. */
    add(path: string, content: string) {
      const head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Docs</title>';
      pages.set(path, path.endsWith(".html") ? head + content : content);
      return origin + path;
    },
    stop: () => server.close().closeAllConnections(),
  };
}

export const test = base.extend<{ host: typeof startHost }>({
  host: async ({ page }, use) => {
    const [started, problems] = [[], []];
    page.on("pageerror", (error) => problems.push(error.message));
    await use(async (headers = {}) => started[started.push(await startHost(headers)) - 1]);
    for (const host of started) host.stop();
    base.expect(problems).toEqual([]);
  },
});
