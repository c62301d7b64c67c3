import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Reading } from "../../session/reading";
import type { Workspace } from "../../session/workspace";
import type { Mention } from "../framing";
import { useSize } from "../shared/use-size";
import { DrillPanel } from "../story/drill";
import { ReportView } from "../story/outcome";
import { Annotations } from "./annotations";
import { framingOf } from "./framing";
import { Narration, Toolbar } from "./narration";
import { Stage } from "./stage";
import { StepTerminal } from "./terminal";
import type { Sequel } from "./turns";
import "./layout.css";
import "./narrow.css";

/** Up to this width in pixels, the prose stands above the picture. */
const narrowUpTo = 760;
/** A box of this shape or flatter, such as a phone on its side, has no height for that, and puts them side by side. */
const flatFrom = 1.45;
/** The least width at which they fit side by side. */
const leastBeside = 560;
/** A step's animation starts this many milliseconds after its prose appears, so that the reader can start to read. */
const leadIn = 1000;

interface StoryLayoutProps {
  workspace: Workspace;
  reading: Reading;
  onRestart: () => void;
  /** Where Next leads from the last step. */
  sequel?: Sequel;
  /** Next asks a question even if it has been answered, as a presenter wants for another audience. */
  asksAgain?: boolean;
}

/** The layout for reading: one step's prose, one large picture, and only the panels that the step names. */
export function StoryLayout(props: StoryLayoutProps): JSX.Element {
  const { workspace, reading, onRestart, sequel, asksAgain } = props;
  const { drill } = workspace;
  const [frame, { width, height }] = useSize<HTMLDivElement>();
  const lit = useSignal<Mention | undefined>(undefined);
  const current = reading.current.value;
  const isNarrow = width > 0 && width <= narrowUpTo && (width < leastBeside || width < flatFrom * height);
  const framing = framingOf(reading, lit.value);

  useLayoutEffect(() => {
    reading.manner = { leadIn, asksAgain, afterLast: sequel?.open };
    return () => {
      reading.manner = {};
    };
  });
  // A name that leaves the page under the pointer sends no event.
  useLayoutEffect(() => {
    lit.value = undefined;
  }, [current, reading.asking.value]);

  const terminal = <StepTerminal workspace={workspace} reading={reading} isNarrow={isNarrow} />;
  const toolbar = <Toolbar workspace={workspace} reading={reading} isNarrow={isNarrow} />;
  return (
    <div
      ref={frame}
      class={`story-layout ${isNarrow ? "stacked" : "beside"}`}
      data-step={current}
      data-played={reading.hasPlayed.value}
      data-drill={drill !== undefined}
      data-typing={workspace.views.asked.value === "terminal"}
    >
      <Annotations player={workspace.player} framing={framing} lit={lit}>
        {drill ? (
          <div class="drill-side">
            {toolbar}
            <DrillPanel reading={reading} drill={drill} onRestart={onRestart} />
          </div>
        ) : (
          <Narration reading={reading} toolbar={toolbar} terminal={terminal} onRestart={onRestart} sequel={sequel} />
        )}
      </Annotations>
      {reading.isAtOutcome ? (
        <div class="stage">
          <ReportView reading={reading} part="blocks" />
        </div>
      ) : (
        <Stage workspace={workspace} framing={framing}>
          {drill && terminal}
        </Stage>
      )}
    </div>
  );
}
