import { readFileSync, writeFileSync } from "node:fs";
import { expect, raftarium, test } from "./fixtures";

test.use({ viewport: { width: 1366, height: 650 } });

const peers = "a=http://10.0.1.1:2380,b=http://10.0.1.2:2380,c=http://10.0.1.3:2380";

function etcdAt(name: string, host: string, flags = "") {
  const [client, peer] = [`http://${host}:2379`, `http://${host}:2380`];
  return [
    `etcd --name ${name} --listen-peer-urls ${peer} --initial-advertise-peer-urls ${peer}`,
    `--listen-client-urls ${client} --advertise-client-urls ${client} --initial-cluster ${peers} ${flags}`,
  ].join(" ");
}

test("the manual's bare etcd takes the place of the unused cluster, also after a reload", async ({ site, page }) => {
  await site.open();
  await site.run("echo kept >note");
  await site.enter("etcd");
  await expect(page.getByRole("status").filter({ hasText: "has made way" })).toBeVisible();
  await expect(site.log).toContainText("ready to serve client requests");
  await page.reload();
  await expect(site.button(/^default: leader/)).toBeVisible();
  await expect(site.button(/^m1:/)).toHaveCount(0);
  await site.enter("etcdctl put a $(cat note); etcdctl get a");
  await expect(page.getByRole("log", { name: "Output of terminal 2" })).toContainText("a\nkept");

  const download = page.waitForEvent("download");
  await site.menu("Save run");
  const file = test.info().outputPath("run.t");
  await (await download).saveAs(file);
  raftarium("run", file);
});

test("once the cluster has been used, a hint leads to a playground with none", async ({ site, page }) => {
  const remote = "etcdctl --endpoints=10.0.0.1:2379 put a 1";
  const wayOut = page.getByRole("link", { name: "start with none" });
  await site.open();
  await site.run("sim crash m1; etcdctl get a");
  await expect(site.log.getByRole("note")).toHaveCount(1);
  await expect(wayOut).toHaveCount(0);
  expect(await site.run(remote)).toContain("context deadline exceeded");
  await site.expectAccessible();
  await wayOut.click();
  await expect(page.getByText("No cluster yet. The first command")).toBeVisible();
  expect(await site.run(remote)).toBe("OK\n");
});

test("the picture says who has not started, and why two members cannot connect", async ({ site, page }) => {
  const prompt = page.locator('.screen[data-chosen="true"] textarea');
  const enter = async (text: string) => {
    await prompt.fill(text);
    await prompt.press("Enter");
  };
  await site.open();
  await enter(etcdAt("a", "10.0.1.1"));
  await expect(site.button("b: not started")).toBeVisible();
  await enter(etcdAt("b", "10.0.1.2"));
  await expect(site.button(/^[ab]: leader/)).toBeVisible();
  await enter(etcdAt("c", "10.0.1.3", "--initial-cluster-token other"));
  await site.button(/^Cut between .* cluster ID mismatch/).dispatchEvent("click");
  await expect(page.getByRole("menu")).toContainText(/cannot connect to .: cluster ID mismatch/);
  await expect(page.getByRole("menuitem")).toHaveText(["Read the log sim logs c"]);
  await page.keyboard.press("Escape");
  await expect(prompt).toBeInViewport({ ratio: 0.9 });

  await site.button(/^b:/).dispatchEvent("click");
  await page.getByRole("menuitem", { name: /^Stop cleanly/ }).click();
  await expect(site.button("b: stopped")).toBeVisible();
});

test("a password is hidden as it is typed, and is not recalled", async ({ site }) => {
  await site.open();
  await site.enter("etcdctl user add root");
  for (const question of ["Password of root", "again for confirmation"]) {
    await expect(site.log).toContainText(question);
    await expect(site.input).toHaveCSS("-webkit-text-security", "disc");
    await site.enter("swordfish");
  }
  await expect(site.log).toContainText("User root created");
  await expect(site.log).not.toContainText("swordfish");
  await expect(site.input).toHaveCSS("-webkit-text-security", "none");
  await site.input.press("ArrowUp");
  await expect(site.input).toHaveValue("etcdctl user add root");
});

test("markup in a member's name, a host, a user or a unit stays text, here and in a still", async ({ site, page }) => {
  const commands = [
    "x='<marquee>x</marquee>'",
    'etcd --name "$x" --data-dir d 2>/dev/null & sleep 3',
    'etcdctl user add "$x:pw"; etcdctl role add "$x"; etcdctl user add root:pw; etcdctl auth enable',
    'ssh "$x" hostname; ssh "<marquee>" hostname; systemctl start "<marquee>"; etcdctl --endpoints "$x:1" get a',
    'etcdctl --user "$x:pw" put "$x" "$x"; true',
  ];
  await site.open();
  await page.getByLabel("Speed").selectOption("10× faster");
  await site.run(commands.join("; "));
  await expect(site.log).toContainText("User <marquee>x</marquee> created");
  for (const name of ["Events", "Messages", "Client history", "Terminal"]) {
    await page.getByRole("tab", { name }).click();
    await expect(page.locator("marquee")).toHaveCount(0);
  }
  await site.choose(
    "report.md",
    `### What happened?\n<marquee>y</marquee>\n\n\`\`\`\n$ echo '<marquee>'\n<marquee>z\n\`\`\`\n`,
  );
  await expect(page.getByText("<marquee>z").first()).toBeVisible();
  await expect(page.locator("marquee")).toHaveCount(0);

  const [script, still] = [test.info().outputPath("a.sh"), test.info().outputPath("a.svg")];
  writeFileSync(script, [...commands.slice(0, 3), commands.at(-1)].join("\n"));
  for (const view of ["topology", "logs", "messages"]) {
    raftarium("export", script, "--view", view, "-o", still);
    expect(readFileSync(still, "utf8")).not.toContain("<marquee");
  }
});
