import { expect, raftarium, test } from "./fixtures";

for (const name of ["consul-8351", "consul-leave"]) {
  test(`${name} plays to its end, as it does natively`, async ({ site, page }) => {
    await site.open(name);
    while (await site.button("Next →").isVisible()) await site.button("Next →").click();
    await expect(page.locator(".digest code")).toHaveText(raftarium("run", "--digest", name));
    const verdict = name.includes("8351")
      ? /Replica drifted/
      : /A majority cannot commit|A committed entry changed|A write was lost/;
    await expect(page.locator(".verdict")).toHaveText(verdict);
    await expect(page.getByRole("region", { name: "Topology" })).toContainText(/Consul.*\bmodel/);
  });
}

test("the stuck replica shows its checkpoint, each decision, and the empty template", async ({ site, page }) => {
  await site.open("consul-8351");
  await site.button(/Restart the replicator$/).click();
  await expect(site.inspector.getByRole("heading", { level: 2 })).toHaveText("Skipped, though missing");
  await site.idle();
  await expect(site.button(/^Replica of apps in us-east-1: stopped · checkpoint \d+, ✕ 3 keys missing/)).toBeVisible();
  await expect(site.button(/^[weo]\d: /)).toHaveCount(12);
  const row = site.inspector.getByRole("row", { name: /healthcheck-path/ }).getByRole("cell");
  await expect(row).toHaveText([/^\/health/, "skip", "missing"]);
  await expect(page.getByRole("region", { name: "Rendered monitor.conf" })).toContainText("build = null");

  await site.button("empty via e4").click();
  await expect(row).toHaveText([/^\/health/, "delete", "missing"]);
  await site.button(/^Replica of apps in us-east-2/).click();
  await expect(row).toHaveText([/^\/health/, "skip", "/health"]);
});

test("cutting the WAN makes a replica lag, and a leave moves the quorum", async ({ site, page }) => {
  await site.open();
  await page.getByLabel("Version", { exact: true }).selectOption("1.7.3");
  await site.button("Link between dc1 and dc2: healthy").click();
  await page.getByRole("menuitem", { name: /^Cut/ }).click();
  await expect(site.log).toContainText("$ sim partition dc1 dc2");
  await site.run("consul-replicate -prefix apps@dc2 -log-level err & consul kv put -http-addr r1 apps/a 1");
  await expect(site.button(/^Replica of apps in dc1: .* 1 key behind$/)).toBeVisible();
  await site.run("sim heal; sleep 30");
  await expect(site.button(/^Replica of apps in dc1: .* in sync$/)).toBeVisible();

  await site.button(/^s3: /).click();
  await page.getByRole("menuitem", { name: /^Leave/ }).click();
  await expect(site.log).toContainText("Graceful leave complete");
  await expect(site.button("s3: removed")).toBeVisible();
  await expect(page.locator(".cluster", { hasText: "dc1" })).toContainText("2 of 2");
});

test("a template cannot hang the page or overflow its stack", async ({ site }) => {
  await site.open();
  const render = (template) => site.run(`echo '${template}' >t; consul-template -once -dry -template t:o`);
  expect(await render("{{ range 99999999999 }}{{ end }}")).toContain("its loops have turned");
  expect(await render(`${"{{ if 1 }}".repeat(240)}deep${"{{ end }}".repeat(240)}`)).toContain("deep");
  expect(await render(`{{ if 0 }}${"{{ else if 0 }}".repeat(490)}{{ else }}long{{ end }}`)).toContain("long");
  expect(await render(`{{ ${"(print ".repeat(199)}7${")".repeat(199)} }}`)).toContain("7");
  expect(await render("{{ if 1 }}".repeat(9000))).toContain("at most 500 actions");
});
