/** What the views can see of a world. A countdown is the same whenever it was last reported. */
export function picture(world, time) {
  const timeless = (event) => event && { ...event, t: 0 };
  const names = [...world.members.keys()];
  return {
    members: [...world.members.values()].map(({ process, role, peers, log, disk, progress, store, keys, timer }) => ({
      facts: [process, role, log, disk].map(timeless),
      peers: [peers?.voters, peers?.learners],
      progress: Object.fromEntries([...(progress ?? [])].map(([name, event]) => [name, timeless(event)])),
      store,
      keys: Object.fromEntries(keys),
      election: timer?.timeout ? Math.floor(timer.t) + timer.remaining : undefined,
    })),
    cuts: names.flatMap((from) => names.filter((to) => world.link(from, to)?.cut).map((to) => `${from}>${to}`)),
    inFlight: world.messages
      .filter(({ t, flight }) => Math.floor(t) + flight > time)
      .map((message) =>
        JSON.stringify(Object.entries(JSON.parse(JSON.stringify({ ...message, t: Math.floor(message.t) }))).sort()),
      )
      .sort(),
  };
}
