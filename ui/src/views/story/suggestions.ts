import type { ClusterEvent } from "../../generated/protocol";
import { isUp, type World } from "../../state/world";

interface Suggestion {
  title: string;
  command: string;
}

/** Commands worth trying on the clusters that there are. */
export function suggest(world: World): Suggestion[] {
  const [cluster] = world.clusters;
  const [agent] = world.agents.values();
  if (!cluster && agent) return [{ title: "Start its servers", command: `sim cluster consul ${agent.cluster}` }];
  if (!cluster) return [{ title: "Start a cluster", command: "sim cluster etcd" }];
  const up = world.membersOf(cluster).flatMap((member) => (isUp(member) ? member.name : []));
  const leader = `$(sim leader${world.clusters.length > 1 ? ` ${cluster.name}` : ""})`;
  const everyone = cluster.members.length > 3 ? cluster.name : cluster.members.join(" ");
  return [
    ...(cluster.product === "consul" ? consulRequests(world, cluster, up) : etcdRequests(world, cluster, up)),
    {
      title: up.length > 2 ? "Kill the leader, and watch the election" : "Kill the leader",
      command: `sim crash ${leader}`,
    },
    { title: "Bring it back", command: `sim start ${everyone}` },
  ];
}

/** A client talks to the usual address unless told otherwise, even if no running agent is there. */
function viaRunning(flag: string, world: World, [name]: string[]): string {
  return name === undefined || world.members.get(name)?.process.address === "127.0.0.1:8500" ? "" : ` ${flag}=${name}`;
}

/**
 * A cluster that the user's commands have shaped is reached through variables. The user may have exported the same
 * ones, and etcdctl then refuses their flags.
 */
function etcdctlAt(name: string | undefined, world: World, cluster: ClusterEvent): string {
  const variables = cluster.clientVariables ?? [];
  const isUsual = variables.length === 0 && world.membersOf(cluster)[0]?.process?.address === "127.0.0.1:2379";
  if (name === undefined) return "etcdctl";
  if (isUsual) return name === cluster.members[0] ? "etcdctl" : `etcdctl --endpoints=${name}`;
  return [...variables, `ETCDCTL_ENDPOINTS=${name}`, "etcdctl"].join(" ");
}

function etcdRequests(world: World, cluster: ClusterEvent, up: string[]): Suggestion[] {
  return [
    { title: "Write a key, and watch it spread", command: `${etcdctlAt(up[0], world, cluster)} put greeting hello` },
    {
      title: up.length > 1 ? "Read it back from another member" : "Read it back",
      command: `${etcdctlAt(up.at(-1), world, cluster)} get greeting`,
    },
  ];
}

function consulRequests(world: World, cluster: ClusterEvent, up: string[]): Suggestion[] {
  const via = viaRunning("-http-addr", world, up);
  const far = world.clusters.find(({ name, product }) => product === "consul" && name !== cluster.name)?.name;
  // The job renews its session, so the lock is held until it ends.
  const lock = { title: "Hold a lock with a session", command: `consul lock${via} -name worker jobs sleep 60 &` };
  if (!far) {
    return [
      { title: "Write a key, and watch it spread", command: `consul kv put${via} apps/a 1` },
      { title: "Read it back", command: `consul kv get${via} apps/a` },
      lock,
    ];
  }
  const agent = viaRunning("-consul-addr", world, up);
  return [
    { title: `Write a key in ${far}`, command: `consul kv put${via} -datacenter ${far} apps/a 1` },
    { title: `Keep a copy of it in ${cluster.name}`, command: `consul-replicate${agent} -prefix apps@${far} &` },
    lock,
  ];
}
