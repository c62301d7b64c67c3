import type { InspectionDocument } from "../../generated/protocol";
import { InspectionSource } from "../../sources/inspection/source";
import { InspectionTrace } from "../../sources/inspection/trace";
import type { EntryId } from "../../state/moments";
import type { OnFailure } from "../notice";
import { Player } from "../player";
import { ViewChoice } from "../view-choice";
import type { Workspace } from "../workspace";

/** Playing takes this many real milliseconds to cross the timeline, however long the logs are. */
const crossing = 40_000;
/** The speed is set for this many real milliseconds at a time. */
const stride = 100;

/** One inspection on show. It is never the app's workspace, so nothing can store, share or export it unasked. */
export class InspectionWorkspace implements Workspace {
  readonly document: InspectionDocument;
  readonly source: InspectionSource;
  /** It moves through the logs. */
  readonly player: Player;
  /** Data has no times, so its views stay at the end wherever the cursor is. Both players have one selection. */
  readonly stored: Player;
  readonly views = new ViewChoice();

  private constructor(
    readonly trace: InspectionTrace,
    onFailure: OnFailure,
  ) {
    this.document = trace.document;
    this.source = new InspectionSource(trace);
    this.player = Player.watching(this.source, onFailure);
    this.stored = Player.watching(new InspectionSource(trace), onFailure, this.player.selection);
    this.views.suggest("story");
  }

  /** It opens on the entry to blame, or else where things first went wrong. */
  static async open(document: InspectionDocument, onFailure: OnFailure, signal?: AbortSignal) {
    const workspace = new InspectionWorkspace(await InspectionTrace.of(document, signal), onFailure);
    await workspace.stored.seek(document.end);
    await workspace.player.seek(document.end);
    const { report, data } = document;
    const cluster = data.clusters.find(({ blamed }) => blamed?.length);
    const [blame] = cluster?.blamed ?? [];
    const silence = report.events.findIndex(({ kind }) => kind === "silent" || kind === "crashed");
    const told = (topic: string) => report.summary.find((sentence) => sentence.topic === topic)?.events?.[0];
    const first = silence >= 0 ? silence : (told("trouble") ?? told("leader"));
    if (cluster && blame) workspace.chooseEntry({ cluster: cluster.name, index: blame.entry, term: blame.term });
    else if (first !== undefined) await workspace.chooseLine(first);
    return workspace;
  }

  get hasLogs(): boolean {
    return this.document.report.clusters.length > 0;
  }

  /** The position in the report of the event whose line is selected. */
  get chosenLine(): number | undefined {
    const selection = this.player.selection.value;
    return selection && "member" in selection ? selection.logEvent : undefined;
  }

  /** Selects the event at a position of the report, and moves the cursor to it. */
  async chooseLine(position: number): Promise<void> {
    const moment = this.trace.history.moments[position];
    if (!moment) return;
    this.player.selection.value = moment.subject;
    await this.player.seek(moment.t);
  }

  /** Goes to where the reader was in an earlier reading of the same logs. */
  async resume(earlier: InspectionWorkspace): Promise<void> {
    const chosen = earlier.document.report.events[earlier.chosenLine ?? -1];
    const position = this.document.report.events.findIndex(
      ({ input, line, kind }) => input === chosen?.input && line === chosen.line && kind === chosen.kind,
    );
    if (position >= 0) return this.chooseLine(position);
    this.player.selection.value = undefined;
    await this.player.seek(earlier.player.cursor.value);
  }

  chooseEntry(entry: EntryId): void {
    this.player.selection.value = { entry };
  }

  /** Plays evenly along the timeline, on which quiet hours are short, and stops at its end. */
  async frame(elapsed: number): Promise<void> {
    const { player, source } = this;
    if (!player.playing.value) return;
    const { outline, end } = source;
    if (player.cursor.value === end) return player.seek(0).then(() => player.setPlaying(true));
    const now = player.cursor.value;
    const next = outline.timeAt(outline.positionOf(now) + (outline.positionOf(end) * stride) / crossing);
    player.speed.value = Math.max(next - now, 1) / (stride * 1000);
    await player.frame(elapsed);
    if (player.cursor.value === end) player.setPlaying(false);
  }
}
