import { expect, test } from "vitest";
import { World } from "../../state/world";
import { loadEngine } from "../../testing/engine";
import { suggest } from "./suggestions";

test.each([
  "true",
  "sim cluster etcd --members a,b,c,d,e; sim crash a e; sleep 5",
  "sim cluster etcd solo --members x; sim cluster consul",
  "sim cluster consul paris --members p,q,r",
  "sim cluster consul paris --members p,q,r; sim cluster consul tokyo; sim crash p; sleep 30",
])("every suggestion succeeds after %s", async (setup) => {
  const [engine, world] = [await loadEngine(), new World()];
  let { now } = await engine({ op: "new" });
  const run = async (command) => {
    await engine({ op: "submit", text: `${command}\necho status $?` });
    const response = await engine({ op: "advance", until: now + 120_000_000 });
    now = response.now;
    for (const event of response.events) world.apply(event);
    return response.events.flatMap((event) => (event.type === "output" ? event.text : [])).join("");
  };
  await run(setup);
  for (const { command } of suggest(world)) expect(await run(command), command).toContain("status 0");
});
