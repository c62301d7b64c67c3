import type { Notice } from "./notice";
import type { SimulatedPlayer } from "./player";
import type { Saved } from "./saved";

export interface ReplayNews extends Notice {
  /** The run was made on another model than this one. */
  outdated?: boolean;
}

/** What to tell the reader about a saved run that has just been replayed, if it may not be the run that was saved. */
export async function replayNews(saved: Saved, player: SimulatedPlayer): Promise<ReplayNews | undefined> {
  const digest = saved.digest && (await player.simulation.ask({ op: "digest" }))?.digest;
  const { news } = player.simulation.recovery;
  if (news) return { text: news, bad: true };
  if (saved.unverified) {
    return {
      text: "An earlier release kept this run, and the model has been corrected since. The commands are the same, but what they did may not be.",
      outdated: true,
    };
  }
  if (!saved.digest || !digest || saved.digest === digest) return undefined;
  return {
    text: `This replay differs from the run as it was made: the model has been corrected since, unless a newer release made it. The commands are the same, but what they did may not be. Its digest was ${saved.digest.slice(0, 12)}…, and is now ${digest.slice(0, 12)}….`,
    bad: true,
    outdated: true,
  };
}
