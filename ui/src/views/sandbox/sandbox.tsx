import type { JSX } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { count } from "../../state/words";
import {
  commandsOf,
  type Datacenter,
  hasWan,
  isStretched,
  lineOf,
  mostDatacenters,
  mostLatency,
  mostMembers,
  type Plan,
  problemsOf,
  type Relation,
  toleranceOf,
  totalOf,
} from "./plan";
import { firstPlan, presets, releases, siteNames, withPreset } from "./presets";
import "./sandbox.css";

interface PartProps {
  plan: Plan;
  change: (part: Partial<Plan>) => void;
  /** The attributes that tie a field to its problem, if it has one. */
  flag: (...fields: string[]) => { "aria-invalid"?: true; "aria-describedby"?: string };
}

/** The plan outlives the dialog, which one click outside it closes. */
let lastPlan = firstPlan;

/** Designs a topology. `onStart` gets one shell line that builds it in a new run. */
export function SandboxForm({ onStart }: { onStart: (command: string) => void }): JSX.Element {
  const [plan, setPlan] = useState(lastPlan);
  lastPlan = plan;
  const verdict = useId();
  const problems = problemsOf(plan);
  const parts: PartProps = {
    plan,
    change: (part) => setPlan((last) => ({ ...last, ...part })),
    flag: (...fields) =>
      problems.some(({ field }) => fields.includes(field)) ? { "aria-invalid": true, "aria-describedby": verdict } : {},
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (problems.length === 0) onStart(lineOf(plan));
  };
  return (
    <form class="sandbox" aria-label="Sandbox" noValidate onSubmit={submit}>
      <fieldset class="sandbox-presets">
        <legend class="eyebrow">Start from</legend>
        {presets.map((preset) => (
          <button
            key={preset.label}
            type="button"
            aria-pressed={JSON.stringify(withPreset(plan, preset)) === JSON.stringify(plan)}
            onClick={() => setPlan(withPreset(plan, preset))}
          >
            {preset.label}
          </button>
        ))}
      </fieldset>
      <div class="sandbox-columns">
        <Datacenters {...parts} />
        <Relations {...parts} />
      </div>
      <Settings {...parts} />
      <div id={verdict} class={problems.length > 0 ? "sandbox-verdict refused" : "sandbox-verdict"} aria-live="polite">
        {problems.map(({ field, text }) => (
          <p key={field}>✕ {text}</p>
        ))}
        {problems.length === 0 && (
          <p>
            <strong>
              {count(totalOf(plan), "member")} in{" "}
              {count(plan.datacenters.length, isStretched(plan) ? "site" : "datacenter")}.
            </strong>{" "}
            {toleranceOf(plan)}
          </p>
        )}
      </div>
      {problems.length === 0 && (
        <ol class="sandbox-commands" aria-label="Commands that it will run">
          {commandsOf(plan).map((command) => (
            <li key={command}>
              <code>{command}</code>
            </li>
          ))}
        </ol>
      )}
      <button type="submit" class="primary" disabled={problems.length > 0}>
        Start
      </button>
    </form>
  );
}

function Datacenters({ plan, change, flag }: PartProps): JSX.Element {
  const { datacenters } = plan;
  const adder = useRef<HTMLButtonElement>(null);
  const full = datacenters.length >= mostDatacenters;
  const edit = (place: number, part: Partial<Datacenter>): void =>
    change({ datacenters: datacenters.map((old, at) => (at === place ? { ...old, ...part } : old)) });
  const add = (): void => {
    const name = siteNames.find((free) => datacenters.every((taken) => taken.name !== free)) ?? "";
    const members = Math.max(1, Math.min(datacenters.at(-1)?.members || 1, mostMembers - totalOf(plan)));
    if (!full) change({ datacenters: [...datacenters, { name, members }] });
  };
  const remove = (place: number): void => {
    change({ datacenters: datacenters.toSpliced(place, 1) });
    adder.current?.focus();
  };
  return (
    <fieldset class="sandbox-sites">
      <legend class="eyebrow">Datacenters and their members</legend>
      {datacenters.map(({ name, members }, place) => (
        <div key={place} class="sandbox-site">
          <input
            type="text"
            aria-label={`Name of datacenter ${place + 1}`}
            value={name}
            autocapitalize="off"
            autocomplete="off"
            spellcheck={false}
            onInput={({ currentTarget }) => edit(place, { name: currentTarget.value })}
            {...flag(`name ${place}`)}
          />
          <NumberInput
            aria-label={`Members in datacenter ${place + 1}`}
            min={1}
            max={mostMembers}
            number={members}
            onNumber={(number) => edit(place, { members: number ?? Number.NaN })}
            {...flag(`members ${place}`, "members")}
          />
          <button
            type="button"
            aria-label={`Remove datacenter ${place + 1}`}
            disabled={datacenters.length === 1}
            onClick={() => remove(place)}
          >
            ✕
          </button>
        </div>
      ))}
      <button ref={adder} type="button" aria-disabled={full} onClick={add}>
        {full ? `${mostDatacenters} datacenters at most` : "Add a datacenter"}
      </button>
    </fieldset>
  );
}

function Relations({ plan, change }: PartProps): JSX.Element {
  const group = useId();
  const etcd = plan.product === "etcd";
  const choices: [Relation, string, string][] = [
    ["stretched", "Stretched", "One cluster, with one log across every site."],
    etcd
      ? ["apart", "Separate", "A cluster in each. They share nothing."]
      : ["apart", "Federated", "A cluster in each. They pass on requests."],
    [
      "mirrored",
      "Mirrored",
      etcd
        ? "make-mirror copies the first to the others."
        : "consul-replicate copies the first one’s apps/ to the others.",
    ],
  ];
  return (
    <fieldset class="sandbox-relations" disabled={plan.datacenters.length === 1}>
      <legend class="eyebrow">How they relate</legend>
      {choices.map(([relation, name, meaning]) => (
        <label key={relation}>
          <input type="radio" name={group} checked={plan.relation === relation} onChange={() => change({ relation })} />
          <span>
            {name} <small class="muted">{meaning}</small>
          </span>
        </label>
      ))}
    </fieldset>
  );
}

function Settings({ plan, change, flag }: PartProps): JSX.Element {
  const choose = (version: string): void => {
    const release = releases.find((known) => known.version === version);
    if (release) change({ product: release.product, version });
  };
  return (
    <div class="sandbox-settings">
      <label class="sandbox-release">
        <span class="eyebrow">Release</span>
        <select value={plan.version} onChange={({ currentTarget }) => choose(currentTarget.value)}>
          {releases.map(({ version, label }) => (
            <option key={version} value={version}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <Switch label="Pre-vote" value={plan.preVote} onChange={(preVote) => change({ preVote })} />
      <Switch label="Check-quorum" value={plan.checkQuorum} onChange={(checkQuorum) => change({ checkQuorum })} />
      <NumberInput
        label="Latency, ms"
        min={1}
        max={mostLatency}
        placeholder={hasWan(plan) ? "10–20" : "no WAN"}
        disabled={!hasWan(plan)}
        number={hasWan(plan) ? plan.latency : undefined}
        onNumber={(latency) => change({ latency })}
        {...flag("latency")}
      />
      <NumberInput
        label="Seed"
        min={0}
        number={plan.seed}
        onNumber={(seed) => change({ seed: seed ?? Number.NaN })}
        {...flag("seed")}
      />
    </div>
  );
}

interface SwitchProps {
  label: string;
  value: boolean | undefined;
  onChange: (value: boolean | undefined) => void;
}

function Switch({ label, value, onChange }: SwitchProps): JSX.Element {
  return (
    <label>
      <span class="eyebrow">{label}</span>
      <select
        value={String(value ?? "")}
        onChange={({ currentTarget }) => onChange(currentTarget.value ? currentTarget.value === "true" : undefined)}
      >
        <option value="">Default</option>
        <option value="true">On</option>
        <option value="false">Off</option>
      </select>
    </label>
  );
}

interface NumberInputProps extends ReturnType<PartProps["flag"]> {
  label?: string;
  "aria-label"?: string;
  min: number;
  max?: number;
  placeholder?: string;
  disabled?: boolean;
  /** Undefined while the field is empty, and NaN while it holds something else. */
  number: number | undefined;
  onNumber: (number: number | undefined) => void;
}

function NumberInput({ label, number, onNumber, ...rest }: NumberInputProps): JSX.Element {
  return (
    <label>
      {label && <span class="eyebrow">{label}</span>}
      <input
        type="number"
        inputMode="numeric"
        value={Number.isFinite(number) ? number : ""}
        onInput={({ currentTarget: { value, valueAsNumber, validity } }) =>
          onNumber(value === "" && !validity.badInput ? undefined : valueAsNumber)
        }
        {...rest}
      />
    </label>
  );
}
