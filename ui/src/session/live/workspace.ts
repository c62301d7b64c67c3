import { upPath } from "../../generated/protocol";
import type { Engine } from "../../sources/engine";
import { type Socket, UpFeed } from "../../sources/up-feed";
import type { OnFailure } from "../notice";
import { programsFormat, type Saved } from "../saved";
import { RunWorkspace } from "../workspace";
import { Following } from "./following";

/**
 * The run of `raftarium up`. Its inputs hold the programs' passwords, so nothing keeps it, and `save` leaves those
 * inputs out. It leaves the page only through `share` and `file`, for which the engine conceals them.
 */
export class LiveWorkspace extends RunWorkspace {
  override readonly live: Following;

  constructor(
    engine: Engine,
    onFailure: OnFailure,
    token: string,
    dial = (): Socket => new WebSocket(location.origin.replace(/^http/, "ws") + upPath),
  ) {
    const live = new Following(engine, onFailure, new UpFeed(dial, token));
    super(engine, onFailure, {}, live);
    this.live = live;
  }

  override async share(): Promise<Saved> {
    this.player.playing.value = false;
    // The run goes on, so all of this is read in one turn.
    const shared = await this.live.inTurn(async (): Promise<Saved> => {
      const { lines = "", digest } = (await this.live.branches.run.ask({ op: "savePrograms" })) ?? {};
      const { running, pending, drafts, ...saved } = this.save();
      for (const { inputs } of saved.branches) inputs.unshift({ op: "program", t: 0, lines });
      return { ...saved, format: programsFormat, digest };
    });
    if (!shared?.digest) throw new Error("the engine has stopped");
    return shared;
  }
}
