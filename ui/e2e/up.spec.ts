import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { inflateSync } from "node:zlib";
import { test as base, drive, expect, inRepository, stored } from "./fixtures";

const binary = inRepository("bin/raftarium");

interface Up {
  url: string;
  savedFile: string;
  /** A real client's request to the first member's gateway. */
  post(path: string, body: object): Promise<Response>;
  exec(command: string): string;
  /** Ends it, and returns all that it has printed. */
  stop(): Promise<string>;
}

async function end(child: ChildProcess): Promise<void> {
  if (child.kill("SIGINT")) await once(child, "close");
}

const test = base.extend<{ up: Up; setUp: string }>({
  setUp: ["$ sim cluster etcd\n", { option: true }],
  up: async ({ page, setUp }, use, testInfo) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    const savedFile = testInfo.outputPath("saved.t");
    const setUpFile = testInfo.outputPath("set-up.t");
    writeFileSync(setUpFile, setUp);
    const child = spawn(binary, ["up", setUpFile, "--free-ports", "--save", savedFile]);
    let printed = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (printed += data));
    try {
      await expect.poll(() => printed).toMatch(/RAFTARIUM_URL=.*\n/);
      const [, url] = /RAFTARIUM_URL=['"]?([^\s'"]+)/.exec(printed);
      const [, endpoint] = /ETCDCTL_ENDPOINTS=['"]?([^,]+)/.exec(printed);
      await use({
        url,
        savedFile,
        post: (path, body) => fetch(`${endpoint}/v3/${path}`, { method: "POST", body: JSON.stringify(body) }),
        exec: (command) => execFileSync(binary, ["exec", command], { env: { RAFTARIUM_URL: url }, encoding: "utf8" }),
        stop: () => end(child).then(() => printed),
      });
    } finally {
      await end(child);
    }
    expect(problems).toEqual([]);
  },
});

const put = async (up: Up, key: string) => expect((await up.post("kv/put", { key: btoa(key) })).status).toBe(200);

async function share(site, page) {
  await site.button("Share").click();
  await expect(page.locator(".share-digest code")).toHaveText(/^[0-9a-f]{64}$/);
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  const digest = await page.locator(".share-digest code").innerText();
  const [lasting] = await page.getByRole("textbox", { name: "Lasting address" }).all();
  const lastingLink = await lasting?.inputValue();
  await site.button("Close").click();
  return { link, digest, lastingLink };
}

test("the page follows a real client, gives it faults, and shares a run that needs neither", async ({
  page,
  up,
  served,
}) => {
  const site = drive(page, up.url);
  const banner = page.getByRole("region", { name: "Live run" });
  await put(up, "before-the-page");
  await site.open();
  await expect(banner).toContainText("Live.");
  await put(up, "while-watching");
  await up.post("auth/user/add", { name: "app", password: "programs-secret" });
  await expect(site.inspector).toContainText(/before-the-page[\s\S]*while-watching/);
  await expect(page.locator(".picture")).toContainText("connection 1");
  await site.expectAccessible();

  // A prompt in the page does not stop the program's clock.
  await site.enter("etcdctl user add person");
  await expect(site.log).toContainText("Password of person:");
  await put(up, "during-a-prompt");
  await site.enter("persons-secret");
  await expect(site.log).toContainText("again");
  await site.enter("persons-secret");
  await expect(site.log).toContainText("User person created");

  // A fault acts on the present, wherever the cursor is.
  await site.button("Step back").click();
  await expect(banner).toContainText("Not the present.");
  await site.button(/^m3:/).click();
  await page.getByRole("menuitem", { name: /^Crash/ }).click();
  await expect(site.log).toContainText("sim crash m3");
  await expect(banner).toContainText("Live.");
  expect(up.exec("etcdctl --endpoints m3 endpoint health >/dev/null 2>&1 || echo down")).toBe("down\n");

  await page.reload();
  await expect(site.log).toContainText("echo down");
  const printed = await up.stop();
  await expect(banner).toContainText("raftarium up has ended.");
  await expect(page.getByRole("alert")).toHaveCount(0);

  const { link, digest, lastingLink } = await share(site, page);
  expect(lastingLink).toBe(`http://127.0.0.1:8642/${new URL(link).hash}`);
  expect(printed).toContain(digest);
  await site.enter("etcdctl put private 1");
  await expect(page.getByRole("status").filter({ hasText: "This is a private copy." })).toBeVisible();
  await expect(site.log).toContainText(/put private 1\s+OK/);
  expect((await share(site, page)).lastingLink).toContain(":8642/#run=2.");
  const [, data] = link.split("#run=2.");
  const left = [link, inflateSync(Buffer.from(data, "base64url")), await stored(page)].join();
  expect(left).toContain("/v3/auth/user/add");
  for (const secret of ["programs-secret", "persons-secret", up.url.split("=")[1]]) expect(left).not.toContain(secret);

  await page.goto(served + new URL(link).hash);
  await expect(site.inspector).toContainText("during-a-prompt");
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await share(site, page)).toMatchObject({ digest, lastingLink: undefined });
});

test("a saved file plays without showing its input lines", async ({ page, up, site }) => {
  for (let count = 1; count <= 300; count++) await put(up, `key-${count % 3}`);
  await put(up, "the-last");
  await up.stop();
  await site.open();
  await site.choose("saved.t", readFileSync(up.savedFile));
  await site.button("Run all").click();
  await expect(site.log).toContainText("301 inputs of real programs, not shown");
  await expect(site.inspector).toContainText("the-last");
  await expect(page.locator("body")).not.toContainText("/v3/kv/put");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the page catches up after its socket has dropped", async ({ page, up }) => {
  let cut: () => Promise<void>;
  let isDown = false;
  await page.routeWebSocket(/\/up\/page$/, (socket) => {
    if (isDown) return socket.close();
    const server = socket.connectToServer();
    cut = () => server.close().then(() => socket.close());
  });
  const site = drive(page, up.url);
  const banner = page.getByRole("region", { name: "Live run" });
  await site.open();
  await put(up, "before");
  await site.run("etcdctl put typed 1");
  isDown = true;
  await cut();
  await expect(banner).toContainText("Reconnecting.");
  await put(up, "meanwhile");
  isDown = false;
  await expect(site.inspector).toContainText("meanwhile");
  expect(await site.run("etcdctl get typed")).toBe("typed\n1\n");
  const printed = await up.stop();
  await expect(banner).toContainText("raftarium up has ended.");
  expect(printed).toContain((await share(site, page)).digest);
});

test.describe("with a set-up from another cluster", () => {
  const theirs = "694d5765fc71500b";
  test.use({ setUp: `$ etcdctl lease grant 600\nlease ${theirs} granted with TTL(600s)\n` });
  test("the page knows its IDs", async ({ page, up }) => {
    const site = drive(page, up.url);
    await site.open();
    await expect(site.log).toContainText("granted");
    await site.enter(`etcdctl lease revoke ${theirs}`);
    await expect(site.log).toContainText("revoked");
    const printed = await up.stop();
    await expect(page.getByRole("region", { name: "Live run" })).toContainText("raftarium up has ended.");
    expect(printed).toContain((await share(site, page)).digest);
  });
});

test("the page shows what the guide says of the cache's mistake", async ({ page, site }, testInfo) => {
  test.slow();
  const quoted = [...readFileSync(inRepository("docs/up.md"), "utf8").matchAll(/^> (.+)$/gm)].map(([, text]) => text);
  const [example, cwd] = [inRepository("server/examples/cache"), testInfo.outputPath("cache")];
  mkdirSync(cwd, { recursive: true });
  execFileSync("go", ["build", "-o", cwd, "."], { cwd: example });
  const env = { PATH: dirname(binary) + delimiter + process.env.PATH };
  const program = ["sh", `${example}/outage.sh`];
  execFileSync(binary, ["up", "--free-ports", "--save", "run.t", "--", ...program], { cwd, env, stdio: "pipe" });

  await page.setViewportSize({ width: 1366, height: 650 });
  await site.open();
  await site.choose("run.t", readFileSync(`${cwd}/run.t`));
  await site.button("Run all").click();
  await expect(page.locator(".digest")).toBeVisible();
  await page.getByRole("region", { name: "Raft logs" }).getByText("del app/size").first().click();
  await expect(site.inspector.getByRole("row", { name: /^Revision after/ })).toHaveText(/4\s*4\s*4$/);
  await page.getByRole("tab", { name: "Events" }).click();
  await page.getByLabel("Find in events").fill("revision 4");
  expect(quoted).toHaveLength(2);
  const events = page.locator(".dock [data-item]");
  await expect(events).toContainText(quoted);
  await events.last().click();
  await expect(page.getByRole("tab", { name: "Events" })).toBeInViewport({ ratio: 1 });
  await site.button("Enlarge").click();
  for (const event of await events.all()) await expect(event).toBeInViewport({ ratio: 1 });
});

test("the page offers no command until it has the run's cluster", async ({ page, up }) => {
  const site = drive(page, up.url);
  const release = await site.holdEngine();
  await page.goto(up.url);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Catching up with raftarium up…");
  release();
  await expect(site.button(/^m3:/)).toBeVisible();
});

test("an address with another token is turned away", async ({ page, up }) => {
  await page.goto(up.url.replace(/=.*/, "=OLD"));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("This address is not the run’s");
});
