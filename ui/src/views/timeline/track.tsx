import type { JSX, TargetedKeyboardEvent } from "preact";
import type { Player } from "../../session/player";
import { countUpTo } from "../../state/timed";
import { clockTime } from "../../state/words";
import { focusedCluster } from "../shared/selection";
import { identityOf, useCached } from "../shared/use-cached";
import { useSize } from "../shared/use-size";
import { crowdRoom, type Stretch, stretchesOf } from "./stretches";

const notches = 2000;
/** Marks of one kind are drawn no closer than this many pixels, and a drag snaps to one this near. */
const markRoom = 4;
const kinds = ["command", "fault", "broken"] as const;

/** The whole run on one line. Quiet time is squeezed, so that a write can be found beside a long wait. */
export function Track({ player }: { player: Player }): JSX.Element {
  const [now, end, scene] = [player.cursor.value, player.end.value, player.scene.value];
  const { history, outline, world } = scene;
  const [frame, { width }] = useSize<HTMLDivElement>();
  const length = outline.positionOf(end) || 1;
  const share = (time: number): number => outline.positionOf(time) / length;
  const percent = (part: number): string => `${(100 * part).toFixed(2)}%`;

  const byKind = useCached(
    () => kinds.map((kind) => history.landmarks.filter((mark) => mark.kind === kind)),
    [identityOf(history), history.landmarks.length],
  );
  const marks = byKind.flatMap((all) => {
    const drawn = [];
    for (let mark = all[0]; mark && width > 0; ) {
      drawn.push(mark);
      const clear = outline.timeAt((share(mark.t) + markRoom / width) * length);
      mark = all[countUpTo(all, Math.max(clear, mark.t))];
    }
    return drawn;
  });
  const candidates = [focusedCluster(scene, player.selection.value) ?? "", ...outline.reigns.keys()];
  const cluster = candidates.find((name) => outline.reigns.has(name)) ?? "";
  const stretches = stretchesOf(outline.reigns.get(cluster) ?? [], outline, (crowdRoom / (width || 1)) * length);
  /** The wordings of a stretch, the longest first. */
  const labelsOf = ({ term, lastTerm, leader }: Stretch): string[] => {
    if (lastTerm !== undefined) return term ? [`terms ${term}–${lastTerm}`, `t${term}–${lastTerm}`] : ["many terms"];
    if (!leader) return [player.capabilities.isReal ? "no leader seen" : "no leader"];
    if (!term) return [leader];
    const prefix = world.clusters.length > 1 ? `${cluster} · ` : "";
    return [`${prefix}term ${term} · ${leader}`, `t${term} ${leader}`, `t${term}`];
  };
  const branches = player.simulation?.branches;
  const fork = branches?.all.value[branches.current.value]?.fork;

  const drag = (wanted: number): void => {
    const near = marks.findLast(({ t }) => Math.abs(share(t) - wanted) * width < markRoom / 2);
    void player.seek(wanted >= 1 ? end : (near?.t ?? outline.timeAt(wanted * length)));
  };
  const stepByArrow = (event: TargetedKeyboardEvent<HTMLInputElement>): void => {
    if (event.key === "ArrowLeft" || event.key === "ArrowDown") void player.stepBack();
    else if (event.key === "ArrowRight" || event.key === "ArrowUp") void (now < end && player.stepForward());
    else return;
    event.preventDefault();
  };

  return (
    <div class="track" ref={frame}>
      <div class="terms" aria-hidden="true">
        {stretches.map((stretch, position) => {
          const { t, leader, lastTerm } = stretch;
          const part = share(stretches[position + 1]?.t ?? end) - share(t);
          return (
            <span
              key={t}
              class={lastTerm !== undefined ? "crowded" : leader ? "led" : "leaderless"}
              style={{ left: percent(share(t)), width: percent(part) }}
            >
              {labelsOf(stretch).find((text) => 7 * text.length + 8 < part * width)}
            </span>
          );
        })}
        <i class="future" style={{ left: percent(share(now)) }} />
      </div>
      {marks.map((mark) => (
        <i key={mark} class={`mark ${mark.kind}`} style={{ left: percent(share(mark.t)) }} />
      ))}
      {fork && <i class="fork" style={{ left: percent(share(fork.t)) }} />}
      <i class="needle" style={{ left: percent(share(now)) }} />
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={player.source.timeOfDay?.(now) ?? clockTime(now)}
        min={0}
        max={notches}
        value={end ? Math.round(notches * share(now)) : notches}
        onInput={({ currentTarget }) => drag(currentTarget.valueAsNumber / notches)}
        onKeyDown={stepByArrow}
      />
    </div>
  );
}
