import { readFileSync } from "node:fs";
import type { Page, WebSocketRoute } from "@playwright/test";
import { test } from "./bridge-fixtures";
import { expect, test as plainTest, stored } from "./fixtures";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

test("a real etcd is watched through an election, a restart and a dropped socket", async ({ page, real, bridge }) => {
  const { members, endpoints, etcdctl } = await real.etcd("etcd", 3);
  const socket = { allowed: true, route: undefined as WebSocketRoute };
  await page.routeWebSocket(/bridge/, (route) => {
    socket.route = route;
    return socket.allowed ? route.connectToServer() : route.close();
  });
  const site = await bridge("--etcd", endpoints);
  const [banner, leader] = [region(page, "Real cluster"), page.locator(".member.leader .name")];
  const write = (value: string) => expect(() => etcdctl(["put", "colour", value])).toPass();

  await test.step("it says that it is real, and offers no way out for the data", async () => {
    await expect(banner).toContainText(/REAL CLUSTER.*Read-only.*127\.0\.0\.1/);
    await expect(page).toHaveTitle(/^REAL CLUSTER, read-only/);
    expect(page.url()).toMatch(/#bridge$/);
    await expect(page.locator(".quorum")).toHaveText("✓ 3 of 3 answer");
    await expect(page.locator("button", { hasText: /^(Share|Edit|Save run|Export)/ })).toHaveCount(0);
    await expect(page.getByLabel("Speed")).toHaveCount(0);
    await page.locator(".member").first().click();
    await expect(site.inspector).toContainText("real etcd 3.7");
    await expect(page.getByRole("menu")).toHaveCount(0);
  });

  await test.step("a write by the real client appears, and the terminal can only read", async () => {
    await write("crimson");
    await expect(site.inspector.getByRole("table", { name: /Latest changes/ })).toContainText("crimson");
    expect(await site.run("etcdctl get colour")).toBe("colour\ncrimson\n");
    expect(await site.run("etcdctl put colour teal")).toContain("--allow-writes");
    expect(await etcdctl(["get", "colour"])).toBe("colour\ncrimson\n");
    expect(await stored(page)).not.toMatch(/colour|crimson/);
    await site.expectAccessible();
  });

  await test.step("a pause holds the past, and a command returns to the present", async () => {
    await site.button("Pause").click();
    await write("olive");
    await expect(banner).toContainText("not the present");
    await expect(site.inspector).not.toContainText("olive");
    expect(await site.run("etcdctl get colour")).toBe("colour\nolive\n");
    await expect(site.inspector).toContainText("olive");
    await expect(page.getByLabel("Branch")).toHaveCount(0);
  });

  await test.step("the leader is killed, and another is elected", async () => {
    const old = await leader.textContent();
    await members[Number(old.slice(1)) - 1].kill();
    await expect(page.getByRole("button", { name: `${old}: no answer` })).toBeVisible();
    await expect(leader).not.toHaveText(old);
    await page.getByRole("tab", { name: "Events" }).click();
    await expect(region(page, "Events")).toContainText(`${await leader.textContent()} is the leader in term`);
    await expect(page.locator("main")).not.toContainText(/crash|killed|majority of the votes|timer has run out/);
  });

  await test.step("the whole cluster restarts", async () => {
    await Promise.all(members.map((member) => member.kill()));
    await expect(page.locator(".quorum")).toHaveText("✕ no member answers");
    await expect(region(page, "Targets")).toContainText(/refused/);
    await Promise.all(members.map((member) => member.start()));
    await write("indigo");
    await expect(site.inspector).toContainText("indigo");
    await expect(page.locator(".quorum")).toHaveText("✓ 3 of 3 answer");
  });

  await test.step("the socket drops, and the history is compacted meanwhile", async () => {
    socket.allowed = false;
    await socket.route.close();
    await expect(banner).toContainText("Reconnecting");
    await write("amber");
    await etcdctl(["compact", String(JSON.parse(await etcdctl(["get", "colour", "-w", "json"])).header.revision)]);
    socket.allowed = true;
    await expect(site.inspector).toContainText("amber");
    await expect(banner).not.toContainText("Reconnecting");
    await site.goBackTo("crimson");
    await expect(site.inspector).toContainText("crimson");
    await expect(site.inspector).not.toContainText("amber");
  });

  await page.reload();
  await expect(site.inspector).toContainText("amber");
  await page.evaluate(() => (location.hash = "bridge=stale"));
  await expect(page.getByRole("heading", { name: "The bridge turned this page away" })).toBeVisible();
});

test("Diagnose says its cost first, and its verdict keeps its time after a reload", async ({ page, real, bridge }) => {
  const { members, endpoints } = await real.etcd("etcd", 2);
  const site = await bridge("--etcd", endpoints);
  await expect(page.locator(".quorum")).toHaveText("✓ 2 of 2 answer");
  await expect(site.button("Diagnose")).toHaveAccessibleDescription(
    /only when you ask.*\(\d+ kB\), one member at a time/,
  );
  await site.button("Diagnose").click();
  await expect(region(page, "Diagnosis")).toContainText("Hashing 2 members, one at a time, took");
  const verdict = await page.locator(".verdict.good").textContent();
  await Promise.all(members.map((member) => member.kill()));
  await expect(page.getByRole("timer")).not.toHaveText(verdict.slice(-8));
  await page.reload();
  await expect(page.locator(".quorum")).toHaveText("✕ no member answers");
  await expect(page.locator(".verdict:not(.good)")).toHaveText(verdict);
});

test("the steps of etcd#18667 make a real etcd 3.4 diverge, and the page names k2", async ({ page, real, bridge }) => {
  const { endpoints, etcdctl } = await real.etcd("etcd-3.4", 3);
  const site = await bridge("--etcd", endpoints, "--allow-writes");
  const diagnosis = region(page, "Diagnosis");
  await expect(region(page, "Real cluster")).toContainText("WRITES ALLOWED");

  expect(await site.run("for i in {1..20}; do etcdctl put k$i v$i; done | grep -c OK")).toBe("20\n");
  expect(await etcdctl(["get", "k20"])).toBe("k20\nv20\n");
  await site.run("etcdctl compact 21");
  await site.button("Diagnose").click();
  await expect(diagnosis).toContainText("Members agreed");

  const txn = 'etcdctl txn <<EOF\nvalue("k1") = "v1"\n\nput k2 foo\nget k1 --rev=10\n\n\nEOF';
  expect(await site.run(txn)).toContain("required revision has been compacted");
  await site.button("Diagnose").click();
  await expect(page.locator(".verdict")).toHaveText("✕ Members disagree");
  const differing = diagnosis.getByRole("table");
  await expect(differing.locator("[scope=rowgroup]")).toHaveText(["k2"]);
  await expect(differing).toContainText("v2");
  await expect(differing).toContainText("foo");
  await page.emulateMedia({ colorScheme: "dark" });
  await site.expectAccessible();
});

test("two real Consul datacenters are drawn, with their keys", async ({ page, real, bridge }) => {
  const { address, put } = await real.consul();
  const site = await bridge("--consul", address);
  await expect(page.locator(".cluster-name")).toHaveText([/^dc1/, /^dc2/]);
  await expect(page.locator(".member")).toHaveCount(2);
  await expect(region(page, "Topology")).not.toContainText("model");
  await put("dc2", "shop/price", "seven");
  await expect(region(page, "Keys of dc2")).toContainText("seven");
  await expect(region(page, "Keys of dc1")).not.toContainText("seven");
  expect(await site.run("consul kv get -datacenter=dc2 shop/price")).toBe("seven\n");
  await page.setViewportSize({ width: 360, height: 740 });
  await site.expectAccessible();
});

test("a clone runs in the simulator, and asks before its data leaves the page", async ({ page, real, bridge }) => {
  const { endpoints, etcdctl } = await real.etcd("etcd", 1);
  await etcdctl(["put", "app/password", "hunter2"]);
  await etcdctl(["put", "other", "untouched"]);
  for (let round = 0; round < 5; round++) {
    const puts = Array.from({ length: 120 }, (_, at) => `put zone/${round}/${at} x\n`);
    await etcdctl(["txn"], `\n${puts.join("")}\n\n`);
  }
  const site = await bridge("--etcd", endpoints);
  await expect(site.inspector).toContainText("holds 602 keysOnly 500 are shown, and 102 are left out.");
  const question = page.getByRole("dialog", { name: "This run holds real data" });
  const downloads: string[] = [];
  page.on("download", (download) => downloads.push(download.suggestedFilename()));
  const refuse = async () => {
    await question.getByRole("button", { name: "Keep it here" }).click();
    await expect(question).toHaveCount(0);
  };

  await site.button("Clone…").click();
  await page.getByLabel("Key prefix").fill("app/");
  await site.button("Clone").click();
  await expect(region(page, "Clone")).toContainText("with real data");
  await expect(page).toHaveTitle("Raftarium");
  await expect(site.inspector).toContainText("hunter2");
  await expect(site.inspector).not.toContainText("untouched");

  await site.run("etcdctl put app/password rehearsed");
  await expect(site.inspector).toContainText("rehearsed");
  expect(await etcdctl(["get", "app/password"])).toContain("hunter2");

  // The mark must outlast the editor, a branch and a reload.
  await site.button("Edit").click();
  await site.button("Download").click();
  await refuse();
  await page.locator(".cm-content").press("Control+Home");
  await page.keyboard.type("# drafted\n");
  expect(await stored(page)).not.toContain("drafted");
  await site.button("Run").click();
  await expect(page.getByLabel("Scenario")).toHaveValue("/file");
  await expect(site.log).toContainText("sim cluster etcd");
  await site.idle();
  await site.run("echo branched");
  await expect(page.getByLabel("Branch")).toBeVisible();
  expect(await stored(page)).not.toMatch(/hunter2|rehearsed|branched/);
  await site.button("Keep in this browser").click();
  await page.reload();
  await expect(site.log).toContainText("branched");
  await site.menu("Save run");
  await refuse();
  await site.menu("Export…");
  await refuse();
  await site.button("Share").click();
  await site.expectAccessible();
  await refuse();
  expect([downloads, new URL(page.url()).hash]).toEqual([[], expect.stringMatching(/^#my=\w+$/)]);

  await site.menu("Save run");
  const saving = page.waitForEvent("download");
  await site.button("Include the real data").click();
  const saved = readFileSync(await (await saving).path(), "utf8");
  expect([saved.includes("branched"), saved.includes(site.token)]).toEqual([true, false]);
  await site.button("Share").click();
  await site.button("Include the real data").click();
  await expect(page.getByLabel("Link", { exact: true })).toHaveValue(/\/#run=[\w.-]+$/);
  await site.button("Close").click();

  await page.getByRole("link", { name: "Back to the real cluster" }).click();
  await expect(site.inspector).toContainText("untouched");
});

plainTest("a server with no bridge says how to start one", async ({ page, url }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await page.goto(`${url}#bridge=anything`);
  await expect(page.getByRole("heading", { name: /^No bridge answers/ })).toBeVisible();
  expect(fetched.filter((file) => file.includes(".wasm"))).toEqual([]);
});
