import type { JSX, TargetedKeyboardEvent } from "preact";

interface TabsProps<Name extends string> {
  label: string;
  class: string;
  tabs: Partial<Record<Name, string>>;
  chosen: Name;
  onChoose: (name: Name) => void;
}

/** A row of tabs. The keyboard stops at the chosen one, and the arrows move along. */
export function Tabs<Name extends string>({ label, tabs, chosen, onChoose, ...rest }: TabsProps<Name>): JSX.Element {
  const names = Object.keys(tabs) as Name[];
  const moveByArrow = (event: TargetedKeyboardEvent<HTMLElement>): void => {
    const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = event.currentTarget.children[(names.indexOf(chosen) + step) % names.length] as HTMLElement;
    next.focus();
    next.click();
  };
  return (
    <div class={rest.class} role="tablist" aria-label={label} onKeyDown={moveByArrow}>
      {names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {tabs[name]}
        </button>
      ))}
    </div>
  );
}
