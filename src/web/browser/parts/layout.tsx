import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

interface Parent {
  readonly children?: ComponentChildren;
}

export function Masthead({ children }: Parent) {
  return (
    <header class="masthead">
      <div>
        <span class="brand">afterstate</span>
        {children}
      </div>
    </header>
  );
}

export function Panel({ title, note, children }: Parent & { title: string; note?: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <h2>{title}</h2>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

interface FoldProps extends Parent {
  readonly summary: ComponentChildren;
  readonly open?: boolean;
  readonly class?: string;
}

/** Its content is built only while it is open. */
export function Fold({ summary, open = false, class: kind = "", children }: FoldProps) {
  const [shown, setShown] = useState(open);
  useLayoutEffect(() => setShown(open), [open]);
  return (
    <details class={`fold ${kind}`} open={shown} onToggle={(event) => setShown(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {shown && <div>{children}</div>}
    </details>
  );
}

export function Facts({ facts }: { facts: readonly (readonly [string, ComponentChildren])[] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Problem({ children }: Parent) {
  return (
    <p class="callout bad" role="alert">
      {children}
    </p>
  );
}

interface SelectProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly (string | readonly [value: string, text: string])[];
  readonly onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: SelectProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map((option) => {
          const [key, text] = typeof option === "string" ? [option, option] : option;
          return (
            <option key={key} value={key}>
              {text}
            </option>
          );
        })}
      </select>
    </label>
  );
}
