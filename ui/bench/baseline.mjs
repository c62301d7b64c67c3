// Runs tools/baseline in a worker.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { repository } from "./site.mjs";

/** The simulated seconds a second of the Raft library alone, idle and loaded. */
export async function baseline({ browser, url }) {
  const path = `${repository}bin/baseline.wasm`;
  const env = { ...process.env, GOOS: "js", GOARCH: "wasm" };
  execFileSync("go", ["build", "-o", path, "./tools/baseline"], { cwd: repository, env });
  const runtime = readFileSync(`${repository}ui/src/generated/wasm_exec.js`, "utf8");
  const page = await browser.newPage();
  await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.context().route("**/baseline.wasm", (route) => route.fulfill({ contentType: "application/wasm", path }));
  await page.goto(`${url}host`);
  const line = await page.evaluate(
    (script) => {
      const worker = new Worker(URL.createObjectURL(new Blob([script])));
      return new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      });
    },
    `${runtime};(${start})(${JSON.stringify(`${url}baseline.wasm`)})`,
  );
  await page.close();
  if (!line.startsWith("{")) throw new Error(`The baseline failed: ${line}`);
  return JSON.parse(line);
}

function start(wasm) {
  console.log = (line) => postMessage(line);
  const go = new Go();
  WebAssembly.instantiateStreaming(fetch(wasm), go.importObject)
    .then(({ instance }) => go.run(instance))
    .catch((error) => postMessage(String(error)));
}
