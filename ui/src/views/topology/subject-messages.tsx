import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { describeMessage } from "../../state/tell-messages";
import { deliveryOf } from "../message/delivery";
import { endsOf, type PinnedMessage } from "./annotations";
import { distance, type Layout } from "./layout";
import { along } from "./link";
import { toneOf } from "./messages";
import { Pill } from "./pill";

interface SubjectMessagesProps {
  player: Player;
  layout: Layout;
  messages: PinnedMessage[];
}

/** The ways of the messages that a step is about. Each stays after its message has landed, and is dashed until then. */
export function SubjectArrows({ player, layout, messages }: SubjectMessagesProps): JSX.Element {
  const scene = player.scene.value;
  const now = player.cursor.value;
  return (
    <g class="subject-messages">
      {messages.map(({ message, item, label }) => {
        const ends = endsOf(layout, message.from, message.to);
        if (!ends) return null;
        const { state } = deliveryOf(scene, message, now);
        const hasArrived = state === "delivered" || state === "released";
        const length = distance(...ends);
        return (
          <g key={item} class={toneOf(message)}>
            <g transform={along(ends)}>
              <line class={hasArrived ? "way" : "way unfinished"} x1="2" x2={length - 10} />
              <path d={`M${length - 1} 0l-13 -6.5v13z`} />
            </g>
            <line class="pointer" x1={label.anchor.x} y1={label.anchor.y} x2={label.at.x} y2={label.at.y} />
          </g>
        );
      })}
    </g>
  );
}

/** What those messages say. It is drawn over everything else, and the arrows under the other labels. */
export function SubjectWords({ messages }: { messages: PinnedMessage[] }): JSX.Element {
  return (
    <g class="subject-messages">
      {messages.map(({ message, item, label }) => (
        // biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: an SVG group is not interactive
        <g key={item} role="img" aria-label={describeMessage(message)} data-subject={item}>
          <Pill at={label.at} text={label.text} tone={toneOf(message)} fontSize={label.fontSize} />
        </g>
      ))}
    </g>
  );
}
