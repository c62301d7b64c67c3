import { expect, test } from "./fixtures";

test("a client agent shows its services and requests, and takes faults from its menu", async ({ site, page }) => {
  await site.open("playground=empty");
  await site.run("sim cluster consul --clients 20; sleep 5");
  await site.run(`curl -s -X PUT -d '{"Name": "web"}' c2:8500/v1/agent/service/register`);
  await site.run("consul kv put -http-addr c17 a 1");
  await expect(page.getByRole("img", { name: /^consul sent “put a 1” to c17/ }).locator(".wire")).toHaveCount(2);
  await expect(site.button("c17: client agent, running")).toBeVisible();

  await site.button("c2: client agent, running, with web").click();
  await expect(site.inspector.getByRole("heading", { level: 2 })).toHaveText("c2 is running");
  await site.expectAccessible();
  await page.getByRole("menuitem", { name: /^Crash/ }).click();
  await expect(site.button("c2: client agent, crashed, with web")).toBeVisible();

  await site.button("15 more client agents: all running").click();
  await page.getByRole("menuitem", { name: /^c12 / }).click();
  await expect(site.button("c12: client agent, running")).toBeVisible();
  await site.goBackTo("c2 now offers web");
  await expect(site.button("c2: client agent, running, with web")).toBeVisible();
});

test("a client agent with no server has a datacenter to itself, until its servers start", async ({ site, page }) => {
  await site.open("playground=empty");
  await site.run("consul agent -data-dir /tmp/c -node web -bind 10.0.0.9 -client 10.0.0.9 >/dev/null & sleep 1");
  const topology = page.getByRole("region", { name: "Topology" });
  await expect(site.button("web: client agent, not joined")).toBeVisible();
  await expect(topology).toContainText("✕ no server");
  await site.button(/^Start its servers/).click();
  await expect(topology).toContainText("3 of 3 voters up");
  await expect(topology.locator(".cluster")).toHaveCount(1);
});
