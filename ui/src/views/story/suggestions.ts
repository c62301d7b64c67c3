import type { ClusterEvent } from "../../generated/protocol";
import { isUp, type World } from "../../state/world";

interface Suggestion {
  title: string;
  command: string;
}

/** Commands worth trying on the clusters that there are. */
export function suggest(world: World): Suggestion[] {
  const [cluster] = world.clusters;
  if (!cluster) return [{ title: "Start a cluster", command: "sim cluster etcd" }];
  const up = world.membersOf(cluster).flatMap((member) => (isUp(member) ? member.name : []));
  const leader = `$(sim leader${world.clusters.length > 1 ? ` ${cluster.name}` : ""})`;
  const everyone = cluster.members.length > 3 ? cluster.name : cluster.members.join(" ");
  return [
    ...(cluster.product === "consul" ? consulRequests(world, cluster, up) : etcdRequests(cluster, up)),
    {
      title: up.length > 2 ? "Kill the leader, and watch the election" : "Kill the leader",
      command: `sim crash ${leader}`,
    },
    { title: "Bring it back", command: `sim start ${everyone}` },
  ];
}

/** A client talks to the first member unless told otherwise, even if that one is down. */
function viaRunning(flag: string, cluster: ClusterEvent, up: string[]): string {
  return up[0] === undefined || up[0] === cluster.members[0] ? "" : ` ${flag}=${up[0]}`;
}

function etcdRequests(cluster: ClusterEvent, up: string[]): Suggestion[] {
  const via = viaRunning("--endpoints", cluster, up);
  return [
    { title: "Write a key, and watch it spread", command: `etcdctl${via} put greeting hello` },
    up.length > 1
      ? { title: "Read it back from another member", command: `etcdctl --endpoints=${up.at(-1)} get greeting` }
      : { title: "Read it back", command: `etcdctl${via} get greeting` },
  ];
}

function consulRequests(world: World, cluster: ClusterEvent, up: string[]): Suggestion[] {
  const via = viaRunning("-http-addr", cluster, up);
  const far = world.clusters.find(({ name, product }) => product === "consul" && name !== cluster.name)?.name;
  if (!far) {
    return [
      { title: "Write a key, and watch it spread", command: `consul kv put${via} apps/a 1` },
      { title: "Read it back", command: `consul kv get${via} apps/a` },
    ];
  }
  const agent = viaRunning("-consul-addr", cluster, up);
  return [
    { title: `Write a key in ${far}`, command: `consul kv put${via} -datacenter ${far} apps/a 1` },
    { title: `Keep a copy of it in ${cluster.name}`, command: `consul-replicate${agent} -prefix apps@${far} &` },
  ];
}
