// The log grid and the key table, with 1,000 rows and then with 100,000.
import { ms, report, withPage } from "./site.mjs";

const turns = 120;
// One member fills the tables in a fraction of the time that three take.
const cluster = "sim cluster etcd --members 1 --snapshot-count 1000000";
// Keys are drawn from so many that nearly every write makes a new one.
const writes = (seconds) =>
  `sim load --wait --rate 1000 --clients 64 --keys 1000000 --prefix k${seconds}- --duration ${seconds}s`;

export async function tables(site) {
  await withPage(site, async (tab) => {
    const { page, start, run } = tab;
    await start(cluster);
    await run(writes(1));
    await page.locator(".inspector .more").last().click();
    await measure(tab); // to warm up
    const small = await measure(tab);
    await run(writes(106));
    const large = await measure(tab);
    for (const name of ["Log grid", "Key table"]) {
      const [few, many] = [small[name], large[name]];
      report(
        `${name}: a frame with ${many.rows} rows against ${few.rows}`,
        (many.cost / few.cost).toFixed(2),
        "about 1",
      );
      report("  CPU time of a frame", `${ms(many.cost)}, ${ms(few.cost)}`);
    }
  });
}

async function measure({ page, metrics }) {
  await page.getByRole("button", { name: "Pause" }).click();
  const cost = async (selector, move) => {
    const spent = async () => (await metrics()).ThreadTime;
    const element = await page.locator(selector).elementHandle();
    await element.scrollIntoViewIfNeeded();
    const before = await spent();
    await element.evaluate(move, turns);
    return (((await spent()) - before) * 1000) / turns;
  };
  const lastCell = page.locator('.grid tbody button[aria-label*=", entry "]').last();
  const [, entries] = (await lastCell.getAttribute("aria-label")).match(/entry (\d+)/);
  const [, keys] = (await page.locator(".row-window + .footnote").textContent()).match(/of (\d+)/);
  const figures = {
    "Log grid": { rows: entries, cost: await cost(".grid .pager", turnPages) },
    "Key table": { rows: keys, cost: await cost(".row-window", scroll) },
  };
  await page.getByRole("button", { name: "Play", exact: true }).click();
  return figures;
}

/** The grid has no scroll bar. It goes a page back in each frame, and then returns. */
async function turnPages(pager, frames) {
  for (let frame = 0; frame < frames; frame++) {
    pager.children[frame < frames / 2 ? 0 : 1].click();
    await new Promise(requestAnimationFrame);
  }
}

/** From the top to the bottom, so that every frame has all new rows. */
async function scroll(table, frames) {
  for (let frame = 1; frame <= frames; frame++) {
    table.scrollTop = ((table.scrollHeight - table.clientHeight) * frame) / frames;
    await new Promise(requestAnimationFrame);
  }
}
