import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { CommandEvent, OutputEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { countUpTo } from "../../state/timed";
import { identityOf, useCached } from "../shared/use-cached";
import { useSize } from "../shared/use-size";
import { Entered, Prompt } from "./prompt";
import "./terminal.css";

const mostBlocks = 1500;
const mostCharacters = 200_000;

interface TerminalProps {
  player: Player;
  /** It takes the focus when it appears, unless the reader has put that somewhere. */
  takesFocus?: boolean;
  /** It leaves out what was entered and printed up to this time. */
  since?: number;
  /** What the last command printed is a step's subject. */
  marksOutput?: boolean;
}

export function Terminal({ player, takesFocus, since, marksOutput = false }: TerminalProps): JSX.Element {
  const { history, time } = player.scene.value;
  // A change of size draws it again, and so keeps the last line in sight.
  const [screen, size] = useSize<HTMLDivElement>();
  const input = useRef<HTMLTextAreaElement>(null);
  const following = useRef(true);
  const lastScroll = useRef({ top: 0, size: "" });
  const follow = (): void => {
    if (!screen.current || !following.current) return;
    screen.current.scrollTop = screen.current.scrollHeight;
    const { scrollTop, scrollHeight, clientHeight } = screen.current;
    lastScroll.current = { top: scrollTop, size: `${scrollHeight} ${clientHeight}` };
  };
  const count = countUpTo(history.terminal, time);
  const output = useCached(() => {
    const blocks = lastOf(history.terminal, count).filter(({ t }) => since === undefined || t > since);
    const lastCommand = marksOutput ? blocks.findLastIndex(({ type }) => type === "command") : blocks.length;
    return blocks.map((block, index) => <Block key={block} block={block} isSubject={index > lastCommand} />);
  }, [identityOf(history), count, since, marksOutput]);
  // Following forces a layout, which is too dear for every scene.
  useLayoutEffect(follow, [output, size, player.terminal.value]);
  useLayoutEffect(() => {
    if (takesFocus && document.activeElement === document.body) input.current?.focus({ preventScroll: true });
  }, []);

  return (
    <>
      {/* biome-ignore lint/a11y: a click is only a shortcut to the input, which the keyboard reaches anyway */}
      <div
        class="screen"
        ref={screen}
        onClick={() => getSelection()?.isCollapsed && input.current?.focus({ preventScroll: true })}
        onInput={() => player.simulation?.warmUp()}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          // New output and a change of size scroll it too. Only a move upwards with neither is the reader's.
          const { top, size } = lastScroll.current;
          const stayed = following.current && (scrollTop >= top || size !== `${scrollHeight} ${clientHeight}`);
          following.current = stayed || scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        <div role="log" aria-label="Output">
          {output}
        </div>
        <Prompt
          player={player}
          input={input}
          onEdit={() => {
            following.current = true;
            follow();
          }}
        />
      </div>
    </>
  );
}

/** What the terminal is doing, for the bar above it, and while a command runs the button that stops it. */
export function TerminalStatus({ player }: { player: Player }): JSX.Element {
  const { busy } = player.terminal.value;
  const hint = useComputed(() => (player.capabilities.canBranch ? hintAtCursor(player) : hintAtEnd(player))).value;
  return (
    <>
      <span class="terminal-hint">{hint}</span>
      {busy && (
        <button type="button" onClick={() => void player.input({ op: "interrupt" })}>
          Ctrl-C
        </button>
      )}
    </>
  );
}

/** The hint where input is given at the cursor, and the clock is the page's. */
function hintAtCursor(player: Player): string {
  const { busy, waiting } = player.terminal.value;
  if (waiting) return "Reading your input; the clock waits. Ctrl-D ends it.";
  if (busy) return player.playing.value ? "Running…" : "Paused. Press Play to go on.";
  return player.cursor.value < player.end.value ? "In the past. A command starts a branch." : "";
}

/** The hint where input acts on the present, wherever the cursor is. */
function hintAtEnd(player: Player): string {
  const { busy, waiting } = player.terminal.value;
  const { isReal } = player.capabilities;
  const remote = player.source.remote?.value;
  if (remote?.connected === false) return "Not connected.";
  if (waiting) return "Reading your input. Ctrl-D ends it.";
  if (busy) return isReal ? "Running on the real cluster…" : "Running…";
  if (!player.following.value) return "In the past. A command acts on the present.";
  return isReal ? `Commands ${remote?.allowsWrites ? "change" : "read"} the real cluster.` : "";
}

/** As many of the blocks before a count as are worth drawing. */
function lastOf(blocks: readonly (CommandEvent | OutputEvent)[], count: number): (CommandEvent | OutputEvent)[] {
  let [from, characters] = [count, 0];
  while (from > Math.max(count - mostBlocks, 0) && characters < mostCharacters)
    characters += blocks[--from]?.text.length ?? 0;
  // The command that printed them stays in sight.
  return blocks.slice(blocks[from - 1]?.type === "command" ? from - 1 : from, count);
}

function Block({ block, isSubject }: { block: CommandEvent | OutputEvent; isSubject: boolean }): JSX.Element {
  const cut = block.text.length - mostCharacters;
  const text = cut > 0 ? `… ${cut} characters not shown …\n${block.text.slice(cut)}` : block.text;
  if (block.type === "output")
    return (
      <span class={block.stream} data-subject={isSubject ? "output" : undefined}>
        {text}
      </span>
    );
  return <Entered text={text} note={block.action ? "meanwhile" : undefined} />;
}
