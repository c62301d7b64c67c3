import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { CommandEvent, OutputEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { upTo } from "../../state/timed";
import { Entered, Prompt } from "./prompt";
import "./terminal.css";

const mostBlocks = 1500;
const mostCharacters = 200_000;

export function Terminal({ player }: { player: Player }): JSX.Element {
  const { history, time } = player.scene.value;
  const { busy, waiting } = player.terminal.value;
  const [screen, input] = [useRef<HTMLDivElement>(null), useRef<HTMLTextAreaElement>(null)];
  const following = useRef(true);
  const follow = (): void => {
    if (screen.current && following.current) screen.current.scrollTop = screen.current.scrollHeight;
  };
  useLayoutEffect(follow);

  const hint = waiting
    ? "Reading your input; the clock waits. Ctrl-D ends it."
    : busy && (player.playing.value ? "Running…" : "Paused. Press Play or Step to go on.");
  return (
    <section class="terminal" aria-label="Shell">
      <div class="terminal-bar">
        <h2>Terminal</h2>
        <span>{hint}</span>
        {busy && (
          <button type="button" onClick={() => void player.input({ op: "interrupt" })}>
            Ctrl-C
          </button>
        )}
      </div>
      {/* biome-ignore lint/a11y: a click is only a shortcut to the input, which the keyboard reaches anyway */}
      <div
        class="screen"
        ref={screen}
        onClick={() => getSelection()?.isCollapsed && input.current?.focus({ preventScroll: true })}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        <div role="log" aria-label="Output">
          {upTo(history.terminal, time, mostBlocks).map((block) => (
            <Block key={block} block={block} />
          ))}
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
    </section>
  );
}

function Block({ block }: { block: CommandEvent | OutputEvent }): JSX.Element {
  const cut = block.text.length - mostCharacters;
  const text = cut > 0 ? `… ${cut} characters not shown …\n${block.text.slice(cut)}` : block.text;
  if (block.type === "output") return <span class={block.stream}>{text}</span>;
  return <Entered text={text} note={block.action ? "meanwhile" : undefined} />;
}
