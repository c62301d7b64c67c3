import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { raftarium } from "./fixtures";
import { subPath, test } from "./hosts";
import { faultsOnScreen } from "./legibility";

const script = (site = subPath) => `<script src="${site}embed.js"></script>`;
const incident = '<raftarium-player scenario="etcd-18667"></raftarium-player>';
const press = (player, name) => player.getByRole("button", { name, exact: true }).click();

async function type(player, command) {
  await player.getByRole("textbox", { name: "Terminal" }).fill(command);
  await player.getByRole("textbox", { name: "Terminal" }).press("Enter");
}

/** The first press plays the last step, and the second goes to its end. */
const goToEnd = (player) => player.getByRole("navigation", { name: "Steps" }).getByRole("button").last().dblclick();

/** Plays the incident from its recording, and then asks the engine something that was not recorded. */
async function playAndAct(player) {
  await goToEnd(player);
  await expect(player.getByRole("log")).toContainText("broken: agreement");
  await type(player, "echo m3 has $(etcdctl --endpoints=m3 get k2 --print-value-only)");
  await expect(player.getByRole("log")).toContainText("m3 has foo");
}

test("ten players play with no engine, share one when acted on, and free it when removed", async ({ host, page }) => {
  const docs = await host({});
  const names =
    "etcd-18667 election split-vote quorum snapshots revisions timeouts consul-leave membership stale-reads";
  const tags = names.split(" ").map((name) => `<raftarium-player scenario="${name}" autoplay></raftarium-player>`);
  await page.goto(docs.add("/ten.html", `${script()}<main><h1>Ten</h1>${tags.join("")}</main>`));
  const players = page.locator("raftarium-player");
  const [first, last] = [players.first(), players.last()];
  await expect(page.getByRole("navigation", { name: "Steps" })).toHaveCount(10);
  await expect.poll(() => first.evaluate((player) => player.step)).toBeGreaterThan(0);
  expect(await last.evaluate((player) => player.step)).toBe(0);

  await press(first, "Open the console");
  await press(first, "Run all");
  await expect(first.getByRole("button", { name: /^✕ Members disagree/ })).toBeVisible();
  await first.getByRole("slider", { name: "Time" }).fill("500");
  await expect(first.getByText("All checks hold")).toBeVisible();
  expect([docs.engines(), page.workers().length]).toEqual([0, 0]);

  const results = await players.evaluateAll((all) =>
    Promise.all(all.map((player, i) => player.run(`echo ${i}; false`))),
  );
  expect(results).toEqual(tags.map((_, i) => ({ output: `${i}\n`, status: 1 })));
  expect([docs.engines(), page.workers().length]).toEqual([1, 1]);

  await first.evaluate((player) => player.parentNode.append(player));
  await players.evaluateAll((all) => all.slice(0, 9).map((player) => player.remove()));
  expect((await first.evaluate((player) => player.run("echo kept"))).output).toBe("kept\n");
  await first.evaluate((player) => player.remove());
  await expect.poll(() => page.workers().length).toBe(0);
});

test("on a phone, a story shows a step's whole prose, with or without named views", async ({ host, page }) => {
  await page.setViewportSize({ width: 390, height: 750 });
  const docs = await host({});
  await page.goto(docs.add("/phone.html", `${script()}<main><raftarium-player scenario="consul-8351" step="2">`));
  const player = page.locator("raftarium-player");
  const lastWords = player.getByText("to exist.");
  await expect(lastWords).toBeInViewport({ ratio: 1 });
  await expect(player.getByRole("tab")).toHaveCount(0);
  await expect.poll(() => page.evaluate(faultsOnScreen, ["e4", "output"])).toEqual([]);

  await player.evaluate((element) => element.setAttribute("views", "story topology logs"));
  await expect(player.getByRole("tab")).toHaveText(["Cluster", "Logs"]);
  await expect(lastWords).toBeInViewport({ ratio: 1 });
  await expect(player.getByRole("button", { name: /the console$/ })).toHaveCount(0);
});

test("a player fetches the view of Consul's locks, with its styles, when a step shows it", async ({ host, page }) => {
  const docs = await host({});
  await page.goto(docs.add("/locks.html", `${script()}<main><raftarium-player scenario="sessions" step="3">`));
  const panel = page.locator("raftarium-player").getByRole("region", { name: "Locks" });
  await expect(panel.locator('[data-subject="session ann"]')).toContainText("5.0 s of 2 × 10 s");
  await expect(panel.locator(".holdings")).toHaveCSS("display", "flex");
});

test("a code block stays readable without scripts, and with them becomes a cluster", async ({
  host,
  page,
  browser,
}) => {
  const docs = await host({});
  const block = "<pre><code><span>$ etcdctl put '&lt;b&gt;' 1</span><br>OK\n$ sim crash m3</code></pre>";
  const url = docs.add(
    "/block.html",
    `<script type="module" src="${subPath}embed.js"></script><body style="color: #eee; background: #111">
     <main dir="rtl"><h1>Docs</h1><raftarium-player style="width: 700px">${block}</raftarium-player><p>After</p></main>
     <script>addEventListener("keydown", (event) => (window.heard = event.key))</script>`,
  );
  const plain = await browser.newPage({ javaScriptEnabled: false });
  await plain.goto(url);
  await expect(plain.getByText("$ sim crash m3")).toBeVisible();

  await page.goto(url);
  const before = await page.getByText("After", { exact: true }).boundingBox();
  await expect(page.getByRole("button", { name: "m3: crashed" })).toBeVisible();
  expect(await page.getByText("After", { exact: true }).boundingBox()).toEqual(before);
  await expect(page.getByRole("log")).toContainText("put '<b>' 1");
  await expect(page.locator(".embed")).toHaveAttribute("data-theme", "dark");
  await expect(page.getByRole("log")).toHaveCSS("direction", "ltr");
  expect((await new AxeBuilder({ page }).analyze()).violations.map(({ id }) => id)).toEqual([]);
  await page.evaluate(() => (document.body.style = ""));
  await expect(page.locator(".embed")).toHaveAttribute("data-theme", "light");

  const player = page.locator("raftarium-player");
  await page.keyboard.press("b");
  expect(await player.evaluate((element) => [element.step, window.heard])).toEqual([2, "b"]);
  await page.getByRole("button", { name: "Step back" }).focus();
  await page.keyboard.press("b");
  await expect.poll(() => player.evaluate((element) => element.step)).toBe(1);
  await page.getByRole("textbox", { name: "Terminal" }).press("s");
  expect(await page.evaluate(() => window.heard)).toBe("b");

  await player.evaluate((element) => (element.style.width = "330px"));
  await expect(page.getByRole("tab")).toHaveText(["Cluster", "Logs", "Terminal", "Inspector"]);
});

test("attributes, methods and events", async ({ host, page }, testInfo) => {
  const docs = await host({});
  raftarium("export", "etcd-18667", "-o", testInfo.outputPath("run.json"));
  docs.add("/run.json", readFileSync(testInfo.outputPath("run.json"), "utf8"));
  docs.add("/two.t", "$ echo one\none\n$ echo two\ntwo\n");
  docs.add("/newer.json", '{"format":3}');
  await page.goto(
    docs.add(
      "/api.html",
      `<script>heard = []; for (const name of ["ready", "step", "finding", "end", "error"])
         addEventListener("raftarium-" + name, ({ detail }) => heard.push([name, ...Object.values(detail)].join(" ")))</script>
       ${script()}<raftarium-player src="run.json" step="2" theme="dark" views="logs messages"></raftarium-player>`,
    ),
  );
  const player = page.locator("raftarium-player");
  await expect(page.getByRole("tab")).toHaveText(["Messages"]);
  const seen = await player.evaluate(async (element) => {
    await element.ready;
    const opened = [element.step, element.steps[2]];
    await element.seek(0.5);
    const sought = element.time;
    await element.goTo(element.steps.length - 1);
    return [opened, sought, await element.digest(), await element.goTo(99).catch(String)];
  });
  expect(seen).toEqual([
    [2, "Compact the history"],
    0.5,
    raftarium("run", "--digest", "etcd-18667"),
    "RangeError: There is no step 99. The steps are 0 to 6.",
  ]);
  const heard = (await page.evaluate(() => window.heard)).join("\n");
  expect(heard).toMatch(
    /^ready One transaction, two answers$[\s\S]*^step 6 It[\s\S]*^finding agreement [\s\S]*^end 6$/m,
  );
  expect(docs.engines()).toBe(0);

  for (const [name, value, said] of [
    ["views", "log", "No view is named “log”"],
    ["src", "missing.t", "missing.t could not be fetched: HTTP 404"],
    ["src", "newer.json", "newer.json: it is a recording in format 3"],
    ["scenario", "nothing", "No story is named “nothing”"],
  ]) {
    await player.evaluate((element, pair) => element.setAttribute(...pair), [name, value]);
    await expect(page.getByRole("alert")).toContainText(said);
  }
  await player.evaluate((element) => {
    for (const name of ["scenario", "views", "step"]) element.removeAttribute(name);
    element.setAttribute("src", "two.t");
  });
  await expect(page.getByRole("log")).toContainText(/one[\s\S]*two/);
  expect(await player.evaluate((element) => element.ready.then(() => element.step))).toBe(2);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("it copes with early properties, failed downloads, commands at once, and removal", async ({ host, page }) => {
  const docs = await host({});
  const early = '<script>document.querySelector("raftarium-player").step = 2</script>';
  await page.route("**/*.rest-*", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.goto(docs.add("/rough.html", incident + early + script()));
  const player = page.locator("raftarium-player");
  await expect(page.getByRole("alert")).toContainText(/^The recording cannot go on: .* HTTP 503/);
  await player.evaluate((element) => (element.step = 3));
  await expect(page.getByRole("log")).toContainText("txn");
  await expect(page.getByRole("alert")).toHaveCount(0);

  const seen = await player.evaluate(async (element) => {
    const both = await Promise.all([element.run("echo a"), element.run("echo b")]);
    const cut = element.run("sleep 500").catch(String);
    await new Promise((done) => setTimeout(done));
    element.remove();
    const outcome = await cut;
    element.removeAttribute("scenario");
    element.removeAttribute("step");
    element.innerHTML = "<pre><div><div>$ echo c</div></div><div><div>c</div></div></pre>";
    document.body.append(element);
    const ready = element.ready.catch(() => undefined);
    element.remove();
    await ready;
    window.removed = element;
    return [...both.map(({ output }) => output), outcome];
  });
  expect(seen).toEqual(["a\n", "b\n", "Error: It was cancelled."]);
  await expect.poll(() => page.workers().length).toBe(0);
  expect(docs.engines()).toBe(1);
  await page.evaluate(() => document.body.append(window.removed));
  await expect(page.getByRole("log")).toHaveText("$ echo c\nc\n");
});

test("under a strict policy it works, and where WebAssembly is forbidden it keeps the recording", async ({
  host,
  page,
}) => {
  const violations = [];
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()));
  const allowed = await host({ "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" });
  await page.goto(allowed.add("/strict.html", script() + incident));
  await playAndAct(page);
  expect(violations).toEqual([]);

  const forbidden = await host({ "Content-Security-Policy": "default-src 'self'" });
  await page.goto(forbidden.add("/strict.html", script() + incident));
  await type(page, "echo hello");
  await expect(page.getByRole("alert")).toContainText("needs 'wasm-unsafe-eval'");
  await goToEnd(page);
  await expect(page.getByRole("log")).toContainText("broken: agreement");
  expect(forbidden.engines()).toBe(0);
});

test("it works from another origin, with or without workers, and with no CORS it falls back to a frame", async ({
  host,
  page,
}) => {
  const [files, plainFiles] = [await host({ "Access-Control-Allow-Origin": "*" }), await host({})];
  const policy = `default-src 'self' ${files.origin}; script-src ${files.origin} 'wasm-unsafe-eval'`;
  for (const [workers, count] of [
    ["blob:", 1],
    ["'none'", 0],
  ]) {
    const docs = await host({ "Content-Security-Policy": `${policy}; worker-src ${workers}` });
    await page.goto(docs.add("/far.html", script(files.site) + incident));
    await playAndAct(page);
    expect(page.workers().length).toBe(count);
  }
  await page.goto((await host({})).add("/far.html", script(plainFiles.site) + incident));
  await expect(page.frameLocator("iframe").getByRole("heading", { level: 1 })).toHaveText(
    "One transaction, two answers",
  );
});

test("the frame serves a site that allows no scripts, even in a sandbox", async ({ host, page }) => {
  const files = await host({ "Access-Control-Allow-Origin": "*" });
  const docs = await host({ "Content-Security-Policy": `default-src 'none'; frame-src ${files.origin}` });
  const frame = `<iframe sandbox="allow-scripts" width="800" height="680" src="${files.site}embed.html?scenario=etcd-18667&theme=dark"></iframe>`;
  await page.goto(docs.add("/framed.html", frame));
  await playAndAct(page.frameLocator("iframe"));
  await expect(page.frameLocator("iframe").locator(".embed")).toHaveAttribute("data-theme", "dark");
});

test("the full page starts from recordings too, under a sub-path, and hands over without a seam", async ({
  host,
  page,
}) => {
  const files = await host({});
  await page.goto(`${files.site}?layout=console`);
  await expect(page.getByRole("button", { name: /^m\d: leader/ })).toBeVisible();
  await page.getByLabel("Scenario").selectOption("etcd-18667");
  await page.getByRole("button", { name: /Ask each member/ }).click();
  await expect(page.getByRole("log")).toContainText(/32379 get k2\s+k2\s+foo/);
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  expect(files.engines()).toBe(0);

  const seen = () => Promise.all([".clock", ".logs", ".inspector"].map((part) => page.locator(part).innerText()));
  const before = await seen();
  await press(page, "Share");
  await expect(page.locator(".share-digest code")).not.toBeEmpty();
  expect([files.engines(), await seen()]).toEqual([1, before]);
});

test("a page exported by the CLI, or by the page, works from a file with the network blocked", async ({
  host,
  page,
  context,
}, testInfo) => {
  const [fromCli, fromPage] = [testInfo.outputPath("cli.html"), testInfo.outputPath("page.html")];
  raftarium("export", "etcd-18667", "-o", fromCli);
  raftarium("export", "etcd-18667", "--step", "3", "-o", testInfo.outputPath("logs.svg"));
  await page.goto(`${(await host({})).site}?layout=console#etcd-18667`);
  await page.getByRole("button", { name: /reads the past$/ }).click();
  await expect(page.getByRole("button", { name: "✕ Members disagree" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await press(page, "More");
  await press(page, "Export…");
  const save = async (name) => {
    const download = page.waitForEvent("download");
    await page.getByRole("dialog").getByRole("button", { name }).click();
    return download;
  };
  expect(readFileSync(await (await save(/SVG/)).path(), "utf8")).toBe(
    readFileSync(testInfo.outputPath("logs.svg"), "utf8"),
  );
  await (await save(/HTML/)).saveAs(fromPage);

  const requests = [];
  context.on("request", (request) => /^(file|blob|data):/.test(request.url()) || requests.push(request.url()));
  await context.setOffline(true);
  for (const file of [fromCli, fromPage]) {
    await page.goto(pathToFileURL(file).href);
    await expect(page).toHaveTitle(/One transaction, two answers/);
    await playAndAct(page);
  }
  expect(requests).toEqual([]);
});
