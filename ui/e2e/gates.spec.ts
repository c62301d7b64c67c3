import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./fixtures";

test("a message in flight is read, held and released, and a link's menu drops more", async ({ site, page }) => {
  await site.open();
  await site.run("sim elect m1; sim link m1 m2 --latency 200ms");
  await site.button("Pause").click();
  await site.enter("etcdctl put a 1");
  const append = site.button(/^Message: m1 sends entry \d+ to m2$/);
  await expect(async () => {
    await site.button("Step forward").click();
    await expect(append).toBeVisible({ timeout: 500 });
  }).toPass();

  await append.press("Enter");
  const fate = site.inspector.getByRole("status");
  await expect(fate).toHaveText("→ In flight");
  await expect(site.inspector.getByRole("table", { name: "Entries carried" })).toContainText("put a");
  await site.button("Hold").click();
  await expect(site.log).toContainText(/sim hold m1 m2 --type append --index \d+ --sent \d+\.\d{6}/);
  await site.button("Play").click();
  await site.button("1 message from m1 to m2 held").click();
  await expect(fate).toHaveText("Held, waiting to reach m2");
  expect((await new AxeBuilder({ page }).include(".topology").include(".inspector").analyze()).violations).toEqual([]);
  await site.button("Release").click();
  await expect(site.button(/^\d+ messages? from m1 to m2 held$/)).toHaveCount(0);
  await expect(fate).toHaveText("✓ Released to m2");

  await site.button("Link between m1 and m3: healthy").press("Enter");
  const way = page.getByRole("group", { name: "Messages from m1 to m3" });
  await way.getByRole("menuitem", { name: /^Drop messages/ }).click();
  await site.button("Link between m1 and m3: m1 → m3 drops all messages").press("Enter");
  await way.getByRole("menuitem", { name: "Open the latest" }).click();
  await expect(site.inspector.getByRole("heading", { level: 2 })).toHaveText(/^m1 .*m3/);
});
