import { expect, test } from "vitest";
import { World } from "../../state/world";
import { loadEngine } from "../../testing/engine";
import { suggest } from "./suggestions";

test.each([
  "true",
  "sim cluster etcd --members a,b,c,d,e; sim crash a e; sleep 5",
  "sim cluster etcd solo --members x; sim cluster consul",
  "sim cluster etcd --tls",
  "etcdctl --endpoints=https://10.0.0.7:2379 --cacert=ca.pem get a",
  "etcdctl --endpoints=10.0.0.7:2379 --cacert=ca.pem --cert=me.pem --key=me-key.pem get a",
  "export ETCDCTL_ENDPOINTS=https://10.0.0.7:2379 ETCDCTL_CACERT=ca.pem; etcdctl get a",
  "url=http://127.0.0.1:4001; etcd --listen-client-urls $url --advertise-client-urls $url & sleep 3",
  "url=http://10.0.1.10:2379; etcd --listen-client-urls $url --advertise-client-urls $url & sleep 3",
  "sim cluster consul paris --members p,q,r",
  "consul agent -dev >/dev/null & sleep 3",
  "consul agent -dev -node one -http-port 9500 >/dev/null & sleep 3",
  "consul agent -data-dir /tmp/c -node web -bind 10.0.0.9 -client 10.0.0.9 >/dev/null & sleep 3",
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
