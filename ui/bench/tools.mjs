// Builds and runs a Go program of tools that prints one line of JSON.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { repository } from "./site.mjs";

export function natively(tool, ...args) {
  const path = `${repository}bin/${tool}`;
  execFileSync("go", ["build", "-o", path, `./tools/${tool}`], { cwd: repository });
  return JSON.parse(execFileSync(path, args, { encoding: "utf8" }));
}

export async function inWorker({ browser, url }, tool) {
  const path = `${repository}bin/${tool}.wasm`;
  execFileSync("make", [`bin/${tool}.wasm`], { cwd: repository });
  const runtime = readFileSync(`${repository}ui/src/generated/wasm_exec.js`, "utf8");
  const page = await browser.newPage();
  await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.context().route("**/tool.wasm", (route) => route.fulfill({ contentType: "application/wasm", path }));
  await page.goto(`${url}host`);
  const line = await page.evaluate(
    (script) => {
      const worker = new Worker(URL.createObjectURL(new Blob([script])));
      return new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      });
    },
    `${runtime};(${start})(${JSON.stringify(`${url}tool.wasm`)})`,
  );
  await page.close();
  if (!line.startsWith("{")) throw new Error(`${tool} failed: ${line}`);
  return JSON.parse(line);
}

function start(wasm) {
  console.log = (line) => postMessage(line);
  const go = new Go();
  WebAssembly.instantiateStreaming(fetch(wasm), go.importObject)
    .then(({ instance }) => go.run(instance))
    .catch((error) => postMessage(String(error)));
}
