import type { ComponentChildren } from "preact";

interface TableProps {
  /** The headings of the leading columns, and of those that hold figures and align right. */
  readonly names?: readonly string[];
  readonly figures?: readonly string[];
  readonly class?: string;
  readonly label?: string;
  readonly onKeyDown?: (event: KeyboardEvent) => void;
  /** The rows. */
  readonly children: ComponentChildren;
}

/** It may be wider than a phone, and then scrolls by itself. */
export function Table({ names = [], figures = [], class: kind, label, onKeyDown, children }: TableProps) {
  return (
    <div class="wide">
      <table class={kind} aria-label={label} onKeyDown={onKeyDown}>
        {names.length > 0 && (
          <thead>
            <tr>
              {[...names, ...figures].map((head, column) => (
                <th key={column} scope="col" class={column < names.length ? undefined : "figure"}>
                  {head}
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
