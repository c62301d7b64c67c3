import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Cell } from "../../session/comparison";
import type { Reading } from "../../session/reading";
import { panelsOf } from "../../session/steps";
import { Verdict } from "../header/verdict";
import { StepPanel } from "../panels/panel";
import { InlineMarkdown, Markdown } from "../story/markdown";
import { framingOf } from "../story-layout/framing";
import { Track } from "../timeline/track";
import { Topology } from "../topology/topology";

/** One run of the two. Its parts are rows of a grid that both share, so that like stands beside like. */
export function Side({ name, reading, cell }: { name: string; reading: Reading; cell: Cell }): JSX.Element | null {
  const { player } = reading;
  const panelList = useRef<HTMLDivElement>(null);
  const step = reading.steps[cell.step];
  if (!step) return null;
  const title = <InlineMarkdown text={step.title || reading.story.title} />;
  const runName = name.toLowerCase();
  const framing = framingOf(reading);
  const { history, time } = player.scene.value;
  const isBroken = history.findingsAt(time).length > 0;
  const panels = [...panelsOf(framing), ...(isBroken ? (["finding"] as const) : [])];
  return (
    <section class={cell.waits ? "compared waiting" : "compared"} aria-label={name}>
      <div class="compared-heading">
        <h2>{name}</h2>
        <Verdict player={player} onShow={() => panelList.current?.scrollIntoView({ block: "nearest" })} />
      </div>
      {cell.waits ? (
        <div class="compared-prose">
          <h3>No such step here</h3>
          <p>This run stays as it was after “{title}”.</p>
        </div>
      ) : (
        <div class="compared-prose">
          <h3>{title}</h3>
          <Markdown text={step.prose + (step.question?.explanation ?? "")} />
        </div>
      )}
      <div class="compared-picture">
        <Topology player={player} label={`Topology, ${runName}`} only={reading.clusters} framing={framing} />
      </div>
      <div class="compared-panels" ref={panelList}>
        {panels.map((panel) => (
          <StepPanel key={panel} player={player} name={panel} framing={framing} runName={runName} />
        ))}
      </div>
      <Lines lines={cell.lines} />
      <Track player={player} />
    </section>
  );
}

function Lines({ lines }: Pick<Cell, "lines">): JSX.Element {
  if (lines.length === 0) return <div />;
  return (
    <pre class="card compared-lines" data-theme="dark">
      {lines.map(({ text, command, differs }, index) => (
        <span key={index} class={`${command ? "typed" : ""} ${differs ? "differs-line" : ""}`}>
          <span class="gutter">{differs ? "≠" : " "}</span>
          {text}
        </span>
      ))}
    </pre>
  );
}
