import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

interface WithChildren {
  readonly children?: ComponentChildren;
}

export function PageHeader({ children }: WithChildren) {
  return (
    <header class="masthead">
      <div>
        <span class="brand">afterstate</span>
        {children}
      </div>
    </header>
  );
}

export function Panel({ title, note, children }: WithChildren & { title: string; note?: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <h2>{title}</h2>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

interface CollapsibleProps extends WithChildren {
  readonly summary: ComponentChildren;
  readonly open?: boolean;
  readonly class?: string;
}

/** A section that can be folded away. Its content is rendered only while it is open. */
export function Collapsible({ summary, open = false, class: kind = "", children }: CollapsibleProps) {
  const [isOpen, setIsOpen] = useState(open);
  useLayoutEffect(() => setIsOpen(open), [open]);
  return (
    <details class={`fold ${kind}`} open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div>{children}</div>}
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

export function Problem({ children }: WithChildren) {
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

interface ActionProps extends WithChildren {
  readonly primary?: boolean;
  readonly busy: boolean;
  readonly disabled?: boolean;
  /** Without it, the button submits its form. */
  readonly onPress?: () => void;
}

/** A button that makes the server act. A double click counts as one press. */
export function ActionButton({ primary, busy, disabled, onPress, children }: ActionProps) {
  return (
    <button
      type={onPress ? "button" : "submit"}
      class={primary ? "primary" : undefined}
      disabled={disabled}
      aria-disabled={busy}
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onPress?.())}
    >
      {children}
    </button>
  );
}
