import { expect, test } from "./fixtures";
import { faultsOnScreen } from "./legibility";

const twoHolders = `# Two holders

\`\`\`console
$ sim cluster consul
$ consul lock -name ann jobs sleep 999 & ann=$!; sleep 1
$ consul lock -name bob jobs sleep 999 & sleep 1
\`\`\`

## Ann is frozen

<!-- subject: lock jobs, session ann, session bob -->

\`\`\`console
$ kill -STOP $ann; sleep 35
\`\`\`

## Bob takes over

<!-- subject: lock jobs, session ann -->

\`\`\`console
$ sleep 20
\`\`\`
`;

test("the playground's lock is shown with its session, whose timer dies with the leader", async ({ site, page }) => {
  await site.open("playground=1.7.3");
  await site.button(/^Hold a lock with a session/).click();
  const locks = site.inspector.getByRole("table", { name: /^Locks/ });
  const sessions = site.inspector.getByRole("table", { name: /^Sessions/ });
  await expect(locks.getByRole("row", { name: /^jobs\/\.lock/ }).getByRole("cell")).toHaveText(["worker", "1"]);
  await expect(locks).toContainText("✓ worker believes that it holds it");
  await expect(sessions).toContainText(/\d\d\.\d s of 2 × 15 s/);
  await expect(sessions).toContainText("release · lock delay 15 s");
  await site.expectAccessible();

  await site.run("leader=$(sim leader dc1); sim pause $leader; sleep 15");
  await site.goBackTo("again in full");
  await expect(sessions).toContainText("30.0 s of 2 × 15 s");
  await site.goBackTo("is frozen");
  await expect(sessions).toContainText("none: no leader");
  await page.getByLabel("Find in events").fill("creates session worker");
  await page.locator(".dock [data-item]").last().click();
  await expect(locks).toHaveCount(0);
});

test.describe("in a story", () => {
  test.use({ layout: "story", contextOptions: { reducedMotion: "reduce", colorScheme: "dark" } });

  test("a step shows a delay running out, and a holder that is mistaken, on a phone too", async ({ site, page }) => {
    await site.open();
    await site.choose("holders.md", twoHolders);
    const panel = page.getByRole("region", { name: "Locks" });
    await page.locator('.story-layout[data-played="true"]').waitFor();
    const finish = async (step: number) => {
      // Choosing a step that is under way goes to its end.
      for (const _ of [1, 2]) await page.locator(`.step-bar button:nth-child(${step})`).dispatchEvent("click");
      await page.locator(`.story-layout[data-step="${step}"][data-played="true"]`).waitFor();
    };
    await finish(1);
    await finish(2);
    await expect(panel.locator('[data-subject="lock jobs"]')).toHaveText(
      /^jobs\/\.lockbob2✕ ann still believes that it holds it✓ bob believes that it holds it$/,
    );

    await page.setViewportSize({ width: 390, height: 750 });
    await site.button("← Back").click();
    await expect(panel).toContainText(/lock delay: \d+\.\d s/);
    await expect(panel.locator('[data-subject="session ann"]')).toContainText("✕ expired");
    await expect.poll(() => page.evaluate(faultsOnScreen, ["lock jobs", "session ann", "session bob"])).toEqual([]);
    await site.expectAccessible();
  });
});
