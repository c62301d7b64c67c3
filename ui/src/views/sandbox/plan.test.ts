import { expect, test } from "vitest";
import { Player } from "../../session/player";
import { isLeader } from "../../state/world";
import { loadEngine } from "../../testing/engine";
import { shapesOf } from "../topology/shape";
import { conditionOf, linksToDraw, survey } from "../topology/survey";
import { hasWan, isStretched, lineOf, membersOf, mostLatency, problemsOf, toleranceOf, totalOf } from "./plan";
import { firstPlan, presets, releases, siteNames, withPreset } from "./presets";

const engine = await loadEngine();

const planOf = (counts, rest = {}, names = siteNames) => ({
  ...firstPlan,
  datacenters: counts.map((members, place) => ({ name: names[place] ?? `more${place}`, members })),
  ...rest,
});

async function start(plan) {
  const player = Player.simulating(engine, expect.unreachable);
  const run = async (text) => {
    const { terminal } = player.scene.value.history;
    const before = terminal.length;
    await player.input({ op: "submit", text });
    await player.simulation.fastForward();
    return terminal
      .slice(before)
      .flatMap((event) => (event.type === "output" ? event.text : []))
      .join("");
  };
  return { printed: await run(lineOf(plan)), run, world: () => player.scene.value.world };
}

let seed = 7;
function pick(choices) {
  seed = (seed * 48271) % 2147483647;
  return choices[seed % choices.length];
}

function randomPlan() {
  const { product, version } = pick(releases);
  const counts = Array.from({ length: pick([1, 2, 3, 4, 5]) }, () => pick([1, 2, 3, 4, 5]));
  const settings = {
    product,
    version,
    relation: pick(["stretched", "apart", "mirrored"]),
    latency: pick([undefined, 1, 80, mostLatency]),
    seed: pick([0, 1, 42, Number.MAX_SAFE_INTEGER]),
    preVote: pick([undefined, true, false]),
    checkQuorum: pick([undefined, true, false]),
  };
  return planOf(
    counts,
    settings,
    pick([siteNames, ["dc1", "dc2", "etcd", "wide", "consul"], ["us-1", "us.2", "EU_3", "x", "all"]]),
  );
}

const extremes = [releases[0], releases[4]].flatMap(({ product, version }) => [
  planOf([1], { product, version }),
  planOf([27], { product, version }),
  ...["stretched", "apart", "mirrored"].map((relation) =>
    planOf([6, 6, 5, 5, 5], { product, version, relation, latency: mostLatency }),
  ),
]);
const plans = [
  ...presets.map((preset) => withPreset(firstPlan, preset)),
  ...extremes,
  ...Array.from({ length: 24 }, randomPlan),
];

test.each(plans.map((plan) => [lineOf(plan), plan]))("it elects and takes a write: %s", async (_, plan) => {
  expect(problemsOf(plan)).toEqual([]);
  const { printed, run, world } = await start(plan);
  expect(printed).toBe("");
  expect(world().members.size).toBe(totalOf(plan));
  expect(world().clusters).toHaveLength(isStretched(plan) ? 1 : plan.datacenters.length);
  const etcd = plan.product === "etcd";
  for (const cluster of world().clusters) {
    const at = cluster.members.at(-1);
    expect(world().membersOf(cluster).filter(isLeader)).toHaveLength(1);
    expect(await run(etcd ? `etcdctl --endpoints=${at} put own 1` : `consul kv put -http-addr ${at} own 1`)).toMatch(
      /^(OK|Success)/,
    );
  }
  const groups = membersOf(plan);
  if (hasWan(plan) && plan.latency)
    expect(conditionOf(world(), groups[0], groups.at(-1)).full).toBe(`${plan.latency} ms`);
  if (plan.relation === "mirrored") {
    await run(`${etcd ? "etcdctl" : "consul kv"} put apps/a copied; sleep 5`);
    for (const [first] of groups) expect(world().members.get(first).keys.get("apps/a")?.value).toBe("copied");
  }
  expect(await run("sim check")).toBe("ok\n");
});

test.each([
  [planOf([1, 1, 1, 1, 1, 1]), "1 to 5 datacenters, not 6"],
  [planOf([]), "1 to 5 datacenters, not 0"],
  [planOf([14, 14]), "at most 27 members, not 28"],
  [planOf([1e12]), "at most 27 members"],
  [planOf([3, 0]), "Datacenter 2 needs a whole number"],
  [planOf([1.5]), "Datacenter 1 needs a whole number"],
  [planOf([Number.NaN]), "Datacenter 1 needs a whole number"],
  [planOf([1, 1], {}, ["a", "a"]), "Two datacenters are named a"],
  [planOf([1], {}, [""]), "needs a name"],
  [planOf([1], {}, ["new york"]), "“new york” cannot be a name"],
  [planOf([3], {}, ["m2"]), "m2 is the name of a member"],
  [planOf([1, 1], { latency: 401 }), "from 1 to 400 ms"],
  [planOf([1], { seed: -1 }), "The seed"],
])("a bad plan is refused with its cause (%#)", (plan, cause) => {
  expect(problemsOf(plan).map(({ text }) => text)).toEqual([expect.stringContaining(cause)]);
});

test.each([
  [planOf([1]), "The quorum is 1 of 1, so no member can fail."],
  [planOf([2, 2]), "The quorum is 3 of 4, so any 1 member can fail, but neither whole site."],
  [planOf([3, 2]), "The quorum is 3 of 5, so any 2 members can fail, but not all of east."],
  [planOf([2, 2, 1]), "The quorum is 3 of 5, so any 2 members can fail, or any one whole site."],
  [planOf([1, 1, 1, 1, 1]), "The quorum is 3 of 5, so any 2 members can fail, or any two whole sites."],
  [
    planOf([3, 4, 2], { relation: "apart" }),
    "Each datacenter has its own quorum: east and west can each lose any 1 member; north can lose no member.",
  ],
])("it says what can fail (%#)", (plan, sentence) => {
  expect(toleranceOf(plan)).toBe(sentence);
});

test("the picture of 27 members has few links, and marks the site that is cut off", async () => {
  const { run, world } = await start(planOf([9, 9, 9]));
  await run("sim elect e1; sim partition north; sim link w1 w2 --loss 10%");
  const cluster = survey(world(), shapesOf(world())[0]);
  const [east, west, north] = cluster.shape.sites.map(({ members }) => members);
  expect([...cluster.cutOff].toSorted()).toEqual(north);
  expect([conditionOf(world(), east, west).full, conditionOf(world(), east, north).full]).toEqual(["healthy", "cut"]);
  const drawn = (selected) => linksToDraw(world(), cluster, selected).map(({ a, b }) => `${a} ${b}`);
  expect(drawn().filter((link) => !link.startsWith("e1 "))).toEqual(["w1 w2"]);
  expect(drawn("n5").filter((link) => link.includes("n5"))).toHaveLength(26);
  await run("sim isolate w1");
  expect(conditionOf(world(), east, west).full).toBe("9 of 81 links cut");
});
