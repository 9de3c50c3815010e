import type { ComponentChildren } from "preact";

interface TableProps {
  /**
   * The column headings: `names` for the leading columns, then `figures` for those that hold numbers and align right.
   */
  readonly names?: readonly string[];
  readonly figures?: readonly string[];
  readonly class?: string;
  readonly label?: string;
  readonly onKeyDown?: (event: KeyboardEvent) => void;
  /** The rows. */
  readonly children: ComponentChildren;
}

/** A table that scrolls sideways when it is wider than the screen. */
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
