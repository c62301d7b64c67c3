import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { drive, expect, inRepository, raftarium, stored, test } from "./fixtures";
import { writeLongLogs } from "./long-logs.mjs";

const evidence = (path: string) => inRepository(`engine/evidence/testdata/${path}`);
const paused = (name: string) => readFileSync(evidence(`etcd-leader-killed-then-paused/${name}`), "utf8");
const diverged = ["m1.log", "m2.log", "m3.log", "data.tar.gz"].map((name) => evidence(`etcd-18667/${name}`));
const summaryOf = (page: Page) => page.getByRole("region", { name: "Summary" });

test.use({ layout: "story", viewport: { width: 1366, height: 650 } });

async function drop(page: Page, files: Record<string, string | Buffer>) {
  const contents = Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString("base64")]);
  await page.evaluate((all) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of all)
      dataTransfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, contents);
}

async function paste(page: Page, text: string) {
  await page.evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", pasted);
    document.activeElement.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
    );
  }, text);
}

async function expectDivergence(page: Page) {
  const inspector = page.getByRole("region", { name: "Inspector" });
  await expect(summaryOf(page)).toContainText("k2 and k4");
  await expect(inspector.getByRole("heading", { name: "The transaction to blame for k2" })).toBeVisible();
  await expect(page.getByRole("button", { name: /^m1, entry 30, term 2: transaction, differs/ })).toBeVisible();
  await inspector.getByRole("button", { name: "Entry 36, to blame for k4" }).click();
  await expect(page.getByRole("button", { name: /^m2, entry 36, .* differs/ })).toHaveAttribute("aria-pressed", "true");
  await expect(inspector.getByRole("table").first().getByRole("cell")).toHaveText([
    "applied",
    "✕ no effect",
    "applied",
  ]);
  await expect(inspector.getByRole("row", { name: /^k2 / }).locator(".odd")).toHaveText([/2 bytes/]);
  // The data stays on show while the cursor is in the logs.
  await summaryOf(page).getByRole("button", { name: "m1.log:74", exact: true }).first().click();
  await expect(inspector.locator(".quote")).toContainText("required revision has been compacted");
  await expect(page.getByRole("button", { name: /^m3, entry 36/ })).toBeVisible();
  expect(await page.locator("body").innerText()).not.toMatch(/\bfoo\b/);
}

test("a newcomer tries an example, and goes from a sentence to its line and its lesson", async ({ page, site }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await site.open();
  expect(fetched.filter((url) => /intake|log-reader|\.wasm|\.log/.test(url))).toEqual([]);
  await site.button("Inspect real logs").click();
  await expect(site.button("Choose logs…")).toBeVisible();
  await site.expectAccessible();
  await site.button(/the next is paused/).click();

  await expect(summaryOf(page)).toContainText(/m3 led term 2.*m2 led term 3.*m1 led term 4.*All were understood/);
  await expect(page.getByRole("button", { name: "m3: silent" })).toBeVisible();
  await expect(page.getByRole("timer")).toHaveText(/^18:45:53\.\d{3} UTC$/);
  await expect(page.locator(".lane:has(.lane-silent)")).toHaveCount(2);
  await expect(page.locator(".terms .led")).toHaveText(["term 2 · m3", "term 3 · m2", "term 4 · m1"]);
  await expect(site.input).toHaveCount(0);
  await page.getByRole("button", { name: "m1: follower" }).click();
  await expect(site.inspector).toContainText("Voted form3");
  await expect(page.locator(":popover-open")).toHaveCount(0);

  await page.getByRole("button", { name: /m2 won term 3/ }).click();
  const [, line] = /m2\.log:(\d+)/.exec(await site.inspector.innerText());
  expect(paused("m2.log").split("\n")[Number(line) - 1]).toContain("became leader at term 3");
  await expect(site.inspector.locator(".quote")).toContainText("became leader at term 3");
  await site.expectAccessible();
  expect(fetched.filter((url) => /engine-.*\.wasm/.test(url))).toEqual([]);

  await summaryOf(page).getByRole("link").first().click();
  await expect(page.getByLabel("Scenario")).toHaveValue("election");
  await page.goBack();
  await expect(site.inspector).toContainText("m2 won term 3");
  await site.button("Play").click();
  await expect(page.getByRole("timer")).not.toContainText("18:45:54");
});

test("own logs are added one by one, stay text, and are neither sent nor stored", async ({ page, site }) => {
  const sent: string[] = [];
  page
    .context()
    .on("request", (request) => sent.push(`${request.method()} ${request.url()}${request.postData() ?? ""}`));
  const [markup, secret] = ["<img src=x>canary", "hunter2"];
  const slow = `{"level":"warn","ts":"2026-12-29T18:46:07.9Z","caller":"txn/util.go:93","msg":"apply request took too long","took":"1.2s","request":"put:<key:\\"k\\" value:\\"${secret}\\" >"}\n`;
  const named = (name: string) => paused(name).replaceAll(/\bm1\b/g, markup);
  await site.open();
  await site.input.focus();
  await paste(page, named("m1.log") + slow);
  await expect(summaryOf(page)).toContainText(`${markup} led term 4`);
  await expect(page.getByRole("button", { name: /: (leader · )?no log/ })).toHaveCount(2);

  // The second member's clock is behind by ten minutes, and its log has a foreign line.
  await drop(page, {
    "<b>second.gz": gzipSync(`${named("m2.log").replaceAll("T18:4", "T18:3")}what is this\n`),
    "third.txt": named("m3.log"),
    "notes.bin": Buffer.from([1, 2, 3]),
    backup: readFileSync(evidence("etcd-leader-killed-then-paused/snapshot.db")),
    "data.tar.gz": readFileSync(evidence("etcd-18667/data.tar.gz")),
  });
  await expect(page.getByRole("alert")).toContainText(/backup, data\.tar\.gz.*raftarium inspect/);
  for (const words of ["m2 led term 3", "<b>second.gz", "Not understood: 1", "notes.bin is binary data"])
    await expect(summaryOf(page)).toContainText(words);
  await site.button(/^Clocks disagree · 1 line not understood · 1 problem/).click();
  await expect(page.getByText("Clocks disagree:")).toBeInViewport();
  await expect(page.locator("main img, main b:not([class])")).toHaveCount(0);

  const save = async (what: string) => {
    await site.button("Save…").click();
    await expect(page.getByRole("dialog")).toContainText("holds real data");
    const [download] = await Promise.all([page.waitForEvent("download"), site.button(what).click()]);
    return readFileSync(await download.path(), "utf8");
  };
  const trace = await save("Save the trace");
  expect(trace).toContain("canary");
  expect(trace).not.toContain(secret);
  const offline = test.info().outputPath("saved.html");
  writeFileSync(offline, await save("Save a page"));
  await page.getByRole("button", { name: /won term 4/ }).click();
  await site.button("Quote lines whole").click();
  await expect(site.button("Leave them out")).toBeVisible();
  await expect(site.inspector.locator(".quote")).toContainText("became leader at term 4");
  await expect(summaryOf(page).getByRole("link", { name: "Electing a leader" })).toHaveCount(1);
  expect(await save("Save the trace")).toContain(secret);

  await page.reload();
  await expect(site.button("Choose logs…")).toBeVisible();
  expect(page.url()).toMatch(/\/#inspect$/);
  expect(await stored(page)).not.toMatch(/canary|hunter2|second\.gz|18:4|became/);
  expect(sent.filter((request) => !/^GET http:\/\/[^/]+\/(assets\/[\w.-]+)?$/.test(request))).toEqual([]);

  const other = await page.context().newPage();
  await other.goto(pathToFileURL(offline).href);
  await expect(summaryOf(other)).toContainText(`${markup} led term 4`);
  await expect(summaryOf(other)).toContainText("#election in the page of raftarium serve");
});

test("long logs show their progress and can be cancelled, and bad input is named", async ({ page, site, url }) => {
  const folder = test.info().outputPath();
  mkdirSync(folder, { recursive: true });
  await page.goto(`${url}#inspect`);
  await page.locator("[data-logs]").setInputFiles(writeLongLogs(folder, 30e6));
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", /^0\.\d/);
  await site.button("Cancel").click();
  await expect.poll(() => page.workers().length).toBe(0);
  await expect(page.getByRole("progressbar")).toHaveCount(0);

  await drop(page, { "shopping.txt": "milk\n" });
  await expect(page.getByRole("alert")).toContainText("shopping.txt has no line of etcd");
  await drop(page, { "cut.json": '{"raftarium":"inspection","format":1,"rep' });
  await expect(page.getByRole("alert")).toContainText("cut.json cannot be opened: it is cut short");

  // Only the browser itself can make the drop of a folder.
  mkdirSync(`${folder}/dropped/m1.etcd/member/wal`, { recursive: true });
  writeFileSync(`${folder}/dropped/m1.etcd/member/wal/0.wal`, "");
  writeFileSync(`${folder}/dropped/m2.log`, paused("m2.log"));
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [`${folder}/dropped`], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await browser.send("Input.dispatchDragEvent", { type, x: 50, y: 400, data });
  await expect(page.getByRole("alert")).toContainText("Not read here: dropped/m1.etcd. ");
  await expect(summaryOf(page)).toContainText("m2 led term 3");
  await drop(page, { "s2.log": readFileSync(evidence("consul-leader-killed-then-leave/s2.log")) });
  await expect(site.button(/^Logs of 2 clusters/)).toBeVisible();
  await page.getByRole("button", { name: /^s2: / }).click();
  await expect(page.locator(".lane-legend")).toContainText("These are the lanes of dc1");
  await site.button("Close").click();

  await page.setViewportSize({ width: 390, height: 844 });
  await site.button(/a server leaves/).click();
  await summaryOf(page).getByRole("button", { name: "s1.log:43" }).first().click();
  await expect(summaryOf(page).locator(".quote")).toContainText("entering leader state");
  await expect(page.getByRole("tablist", { name: "Views" }).getByRole("tab")).toHaveText([
    "Summary",
    "Cluster",
    "Events",
    "Inspector",
  ]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await site.expectAccessible();
});

test("the page that the command serves shows the data, and keeps no token", async ({ page }) => {
  const server = spawn(inRepository("bin/raftarium"), ["inspect", ...diverged]);
  try {
    let printed = "";
    server.stdout.on("data", (text) => (printed += text));
    await expect.poll(() => printed).toMatch(/#inspect=\S+\n/);
    const [address, token] = /http\S+#inspect=(\S+)/.exec(printed);
    await page.goto(`${address}X`);
    await expect(page.getByRole("alert")).toContainText("its token is wrong or old");
    await page.goto(address);
    await page.reload();
    await expectDivergence(page);
    await drive(page, address).expectAccessible();
    expect(await stored(page)).not.toContain(token);
  } finally {
    server.kill();
  }
});

test("what -o writes opens offline, and in the page", async ({ page, site, browser }) => {
  const [html, json] = ["html", "json"].map((ending) => test.info().outputPath(`out.${ending}`));
  raftarium("inspect", ...diverged, "-o", html);
  const offline = await browser.newPage({ offline: true });
  const problems: string[] = [];
  offline.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  offline.on("console", (message) => problems.push(message.text()));
  await offline.goto(pathToFileURL(html).href);
  await expectDivergence(offline);
  expect(problems).toEqual([]);
  await offline.close();

  // Data alone has no times, so it has neither events nor a timeline.
  raftarium("inspect", diverged[3], "--values", "-o", json);
  await site.open();
  await site.choose("renamed.txt", readFileSync(json));
  await expect(site.inspector.getByRole("row", { name: /^k2 / }).getByRole("cell")).toHaveText(["v2", "foo", "foo"]);
  await expect(page.getByRole("slider")).toHaveCount(0);
  await site.expectAccessible();
});
