import { expect, test } from "./fixtures";

test.use({ layout: "story", viewport: { width: 1366, height: 650 } });

const story = `# Mine

Three members.

\`\`\`console
$ sim cluster etcd; sim elect m1
\`\`\`

## A write

<!-- subject: m1, entry 10, output -->
<!-- caption: The write is everywhere. -->

m2 follows, and a majority stores \`owner = ann\` as entry 10. A majority is two.

\`\`\`console
$ etcdctl put owner ann
OK
\`\`\`

## A crash

Who is down?

- [ ] m1
- [x] m3

It is the last one.

\`\`\`console
$ sim crash m3; sleep 0.1
\`\`\`
`;

const played = (page) => expect(page.locator(".story-layout")).toHaveAttribute("data-played", "true");

async function openAtWrite(site, page) {
  await site.open();
  await site.choose("mine.md", story);
  await site.button("Next →").click();
  await expect(site.log).toContainText("OK");
  await played(page);
}

test("the console shows the same run, and the address and a reload keep the choice", async ({ site, page, url }) => {
  await site.open("quorum");
  await expect(site.log).not.toContainText("sim cluster");
  await site.button("Show the commands that set this up").click();
  await expect(site.log).toContainText("sim cluster");
  await site.run("echo mine");
  await expect(site.inspector).toHaveCount(0);

  await site.button("Open the console").click();
  await expect(page).toHaveURL(/\?layout=console#my=/);
  await page.reload();
  await expect(site.inspector).toBeVisible();
  await expect(site.log).toContainText("mine");
  await site.turnTo("election");
  await site.button("Close the console").click();
  await expect(page).toHaveURL(`${url}#election`);
  await expect(page.getByText("Introduction")).toBeVisible();
  await page.goBack();
  await expect(site.button("Close the console")).toBeVisible();

  await site.open();
  await expect(site.inspector).toBeVisible();
  await expect(site.button(/the console$/)).toHaveCount(0);
});

test("a step waits for the reader, ends on its caption, and Replay plays it again", async ({ site, page }) => {
  await openAtWrite(site, page);
  const caption = page.locator("span", { hasText: "The write is everywhere." });
  await expect(caption).toBeVisible();
  await expect(page.getByRole("region", { name: "Raft logs" })).toBeVisible();

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 10_000);
  await site.button("↻ Replay").dispatchEvent("click");
  await expect(site.log).toBeEmpty();
  await page.clock.runFor(600);
  await expect(site.log).toBeEmpty();
  await expect(caption).toBeHidden();
  await site.button("Pause").dispatchEvent("click");
  await page.clock.resume();
  await site.button("Play").click();
  await expect(site.log).toHaveText("$ etcdctl put owner ann\nOK\n");
  await expect(caption).toBeVisible();
});

test("a name lights the picture by pointer and keyboard, and a term shows its definition", async ({ site, page }) => {
  await openAtWrite(site, page);
  const lit = page.locator(".stage .lit");
  await expect(lit).toHaveCount(0);
  await site.button("m2").hover();
  await expect(lit.first()).toContainText("m2");
  await page.mouse.move(0, 0);
  await expect(lit).toHaveCount(0);
  for (const name of ["owner = ann", "entry 10"]) {
    await site.button(name).focus();
    await expect(lit.last()).toContainText("owner = ann");
    await site.button(name).blur();
    await expect(lit).toHaveCount(0);
  }

  const term = site.button("majority");
  const definition = page.getByRole("note");
  await expect(term).toHaveCount(1);
  await term.click();
  await expect(definition).toContainText(/more than half/i);
  await expect(definition).toBeInViewport({ ratio: 1 });
  await site.expectAccessible();
  await term.click();
  await expect(definition).toHaveCount(0);
  await term.press("Enter");
  await expect(definition).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(definition).toHaveCount(0);
});

test("a reader breaks the cluster mid-lesson, goes on with that, and comes back", async ({ site, page }) => {
  await openAtWrite(site, page);
  await site.button(/^m2: /).click();
  await page.getByRole("menuitem", { name: /^Crash/ }).click();
  await expect(site.button("m2: crashed")).toBeVisible();
  await expect(site.log).toContainText("sim crash m2");
  await expect(page.getByText("The write is everywhere.")).toBeHidden();
  expect(await site.run("etcdctl get owner")).toBe("owner\nann\n");

  await site.button("Next, with my changes").click();
  await expect(site.button(/: crashed$/)).toHaveCount(2);
  await expect(page.getByText("Yours may go another way")).toBeVisible();
  await site.button("Resume the story").click();
  await expect(site.button(/: crashed$/)).toHaveCount(1);
  await expect(site.button("Start over")).toBeVisible();
  await page.getByLabel("Branch").selectOption("1");
  await expect(site.button("m2: crashed")).toBeVisible();
});

test("what the reader picks opens beside the picture, and a broken check leads to its details", async ({
  site,
  page,
}) => {
  await site.open("etcd-18667");
  await page.locator(".step-bar button").last().dblclick();
  await site.button(/Members disagree/).click();
  await expect(site.inspector).toContainText("Members disagree");
  await site.expectAccessible();
  await site.button("Close").click();
  await expect(site.inspector).toHaveCount(0);
  await site.button("See it fixed →").click();
  await expect(page).toHaveURL(/#etcd-18667\.fixed$/);
});

test("a presenter asks a question twice, closes a menu, and clicks on into the next lesson", async ({ site, page }) => {
  await site.open("partitioned-leader");
  await site.button("Present").click();
  await page.keyboard.press("PageDown");
  for (const guess of ["1", "3"]) {
    await page.keyboard.press("PageDown");
    await expect(site.button("Reveal")).toBeVisible();
    await expect(page.locator(".step-prose")).not.toContainText("wins a new term");
    await page.keyboard.press(guess);
    await expect(page.locator(".step-prose")).toContainText(guess === "3" ? "Right." : "Not so.");
    await site.button("Ask again").click();
    await site.button("Reveal").click();
    await page.keyboard.press("PageUp");
  }

  await site.button("More").click();
  await page.keyboard.press("Escape");
  await expect(page.locator(".menu")).toBeHidden();
  await expect(site.button("Stop presenting")).toBeVisible();

  await page.locator(".step-bar button").last().click();
  await page.keyboard.press("PageDown");
  await expect(page).toHaveURL(/#quorum$/);
  await expect(site.button("Stop presenting")).toBeVisible();
  expect(await page.evaluate(() => localStorage["raftarium.finished"])).toBe('["partitioned-leader"]');
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 750 }, hasTouch: true, colorScheme: "dark" });

  test("a tap lights a name, and the terminal and the console are a tap away", async ({ site, page, url }) => {
    await page.goto(`${url}#partitioned-leader`);
    await site.button("m1").tap();
    await expect(page.locator(".stage .lit").first()).toContainText("m1");
    await site.button("leader").tap();
    await expect(page.getByRole("note")).toBeInViewport({ ratio: 1 });
    await site.button("leader").tap();
    await expect(page.getByRole("note")).toHaveCount(0);

    await site.button("Terminal").tap();
    expect(await site.run("etcdctl get owner")).toBe("owner\nnobody\n");
    await expect(site.button("Resume the story")).toBeInViewport({ ratio: 1 });
    await site.expectAccessible();
    await site.menu("Open the console");
    await expect(page.getByRole("tablist", { name: "Views" })).toBeVisible();
  });

  test("a drill is solved in the terminal, with its verdict in sight", async ({ site, page, url }) => {
    await page.goto(`${url}#drill-no-space`);
    await site.button("Terminal").tap();
    await site.enter("etcdctl compact 7; etcdctl defrag --cluster; etcdctl alarm disarm");
    await expect(page.getByText("Solved.")).toBeInViewport();
    await expect(site.input).toBeInViewport();
  });
});
