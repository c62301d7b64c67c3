import { type Signal, useComputed } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { glossaryEntries } from "../../session/glossary";
import type { Player } from "../../session/player";
import type { Framing, Mention } from "../framing";
import { Decorating, type Decorator } from "../story/markdown";
import { Annotator } from "./mentions";
import { Term } from "./term";

interface AnnotationsProps {
  player: Player;
  framing: Framing;
  /** What the reader is pointing at. */
  lit: Signal<Mention | undefined>;
  children: ComponentChildren;
}

/** Makes the names in the prose below it light up the picture, and its terms show their definitions. */
export function Annotations({ player, framing, lit, children }: AnnotationsProps): JSX.Element {
  // As one string, the names change only when a member joins or leaves, and not with every scene.
  const names = useComputed(() => {
    const { members, agents } = player.scene.value.world;
    return [...members.keys(), ...agents.keys()].join("\n");
  }).value;
  const hasEntries = framing.show.includes("logs");
  const vocabulary = {
    members: names.split("\n"),
    hasEntries,
    hasWrites: hasEntries || framing.subject.requests.length > 0,
    glossary: glossaryEntries(),
  };
  const newDecorator = (): Decorator => {
    const annotator = new Annotator(vocabulary);
    const named = (mention: Mention | undefined, content: ComponentChildren): ComponentChildren =>
      mention ? (
        <Name mention={mention} lit={lit}>
          {content}
        </Name>
      ) : (
        content
      );
    return {
      text: (text) =>
        annotator
          .pieces(text)
          .map(({ text, term, mention }) =>
            term ? <Term key={term.term} entry={term} text={text} /> : named(mention, text),
          ),
      code: (code) => named(annotator.mentionInCode(code), <code>{code}</code>),
    };
  };
  return <Decorating.Provider value={newDecorator}>{children}</Decorating.Provider>;
}

interface NameProps {
  mention: Mention;
  lit: Signal<Mention | undefined>;
  children: ComponentChildren;
}

/** It lights its member or entry while it has the pointer or the focus. A tap gives it the focus. */
function Name({ mention, lit, children }: NameProps): JSX.Element {
  const light = (): void => {
    lit.value = mention;
  };
  const dim = (): void => {
    lit.value = undefined;
  };
  return (
    // biome-ignore lint/a11y: a button cannot break across lines as prose does, and the focus alone works this one
    <span
      class="mention"
      role="button"
      tabIndex={0}
      onPointerEnter={light}
      onPointerLeave={({ currentTarget }) => currentTarget.matches(":focus") || dim()}
      onFocus={light}
      onBlur={dim}
      onClick={({ currentTarget }) => {
        currentTarget.focus();
        light();
      }}
    >
      {children}
    </span>
  );
}
