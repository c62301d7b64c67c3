import { expect, test } from "./fixtures";

test.use({ layout: "story" });

const goalsOf = (page) => page.getByRole("list", { name: "Goals" }).getByRole("listitem");

test("a drill opens judged without the engine, and says when it is judging", async ({ site, page }) => {
  const release = await site.holdEngine();
  await site.open("drill-no-space");
  const status = page.locator(".drill-verdict");
  await expect(status).toHaveText("1 of 3 goals met.");
  await expect(goalsOf(page).nth(1)).toContainText("The alarm NOSPACE is still raised.");
  await expect(goalsOf(page).nth(2).getByRole("img")).toHaveAccessibleName("met");
  await site.expectAccessible();

  release();
  const said = await status.evaluateHandle((element) => {
    const texts = [];
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => texts.push(element.textContent)).observe(element, changes);
    return texts;
  });
  await site.run("etcdctl alarm disarm");
  await expect(status).toHaveText("2 of 3 goals met.");
  expect(await said.jsonValue()).toContain("Judging the goals…");
  await expect(goalsOf(page).nth(1)).not.toContainText("NOSPACE");
});

test("a goal with no words of its own shows what it printed beside what it expects", async ({ site, page }) => {
  const block = (text) => `\`\`\`console\n${text}\n\`\`\`\n`;
  const goal = `## It is two\n\n<!-- goal -->\n\n${block("$ echo $a\n2")}`;
  await site.open();
  await site.choose("mine.md", `# Mine\n\n${block("$ a=1; sleep 1")}\n${goal}`);
  await expect(goalsOf(page)).toContainText(/echo \$a printed\s*1\s*and should print\s*2/);
});

for (const layout of ["story", "console"]) {
  test(`on a phone, goals and hints appear beside the terminal, in the ${layout}`, async ({ site, page, served }) => {
    await page.setViewportSize({ width: 390, height: 750 });
    await page.goto(`${served}?layout=${layout}#drill-lost-quorum`);
    await page
      .getByRole(layout === "story" ? "button" : "tab", { name: "Terminal", exact: true })
      .first()
      .click();
    await expect(page.getByRole("list", { name: "Goals" })).toBeInViewport({ ratio: 1 });
    for (let hint = 1; hint <= 3; hint++) {
      await site.button(`Hint ${hint} of 3`).click();
      await expect(page.locator(".hint").nth(hint - 1)).toBeInViewport({ ratio: 0.95 });
      await expect(site.input).toBeInViewport();
    }
    await expect(page.locator(".first-shortfall")).toHaveText(await page.locator(".shortfall").first().innerText());
    await expect(page.locator(".first-shortfall")).toBeInViewport({ ratio: 1 });
  });
}
