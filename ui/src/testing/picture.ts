/** What the views can see of a world. A countdown is the same whenever it was last reported. */
export function picture(world, time) {
  const timeless = (event) => event && { ...event, t: 0 };
  const names = [...world.members.keys()];
  return {
    members: [...world.members.values()].map(({ process, role, peers, log, disk, progress, store, keys, timer }) => ({
      facts: [{ ...process, clusterId: undefined }, role, log, disk].map(timeless),
      peers: [peers?.voters, peers?.learners],
      progress: Object.fromEntries([...(progress ?? [])].map(([name, event]) => [name, timeless(event)])),
      // A recording also has the fields that only the checks read.
      store: store && {
        ...store,
        fingerprint: undefined,
        authRevision: undefined,
        sessions: undefined,
        catalog: undefined,
      },
      keys: Object.fromEntries([...keys].map(([name, key]) => [name, { ...key, before: undefined }])),
      election: timer?.timeout ? Math.floor(timer.t) + timer.remaining : undefined,
    })),
    agents: [...world.agents.values()].map(timeless),
    quorums: [...world.quorums.values()].map(timeless),
    cuts: names.flatMap((from) => names.filter((to) => world.link(from, to)?.cut).map((to) => `${from}>${to}`)),
    inFlight: world.messages
      .filter(({ t, flight }) => Math.floor(t) + flight > time)
      .map((message) =>
        JSON.stringify(Object.entries(JSON.parse(JSON.stringify({ ...message, t: Math.floor(message.t) }))).sort()),
      )
      .sort(),
  };
}
