import { outcomeOf, problemsOf } from "../../cells.js";
import { type PageModel, trialAddress } from "../../page-data.js";
import { STATUS_STYLES } from "../shared/badge.js";
import { canRead } from "./documents.js";

interface CellsProps {
  readonly model: PageModel;
  readonly task: string;
  readonly cells: string;
  /** False in a public report, which has no trials to open. */
  readonly linked: boolean;
  /** The repetition that is open. */
  readonly current?: number;
  /** The repetitions that a filter asks for. The others are faded. Default: all. */
  readonly highlight?: readonly number[] | undefined;
}

/** The squares for one model's repetitions of one task. Only one is a tab stop; `moveByArrows` reaches the others. */
export function TrialCells({ model: { run, model, label }, task, cells, linked, current, highlight }: CellsProps) {
  const tabStop = current ?? highlight?.[0] ?? cells.search(/[^-]/) + 1;
  return (
    <span class="cells">
      {[...cells].map((cell, at) => {
        const [repetition, outcome] = [at + 1, outcomeOf(cell)];
        const [sign, word, tone] = STATUS_STYLES[outcome];
        const classes = `cell ${tone}${highlight?.includes(repetition) === false ? " faded" : ""}`;
        const description = `${task}, ${label}, repetition ${repetition}: ${[word, ...problemsOf(cell)].join(", ")}`;
        if (!linked || outcome === "not_run") {
          return (
            <span key={repetition} class={classes} role="img" aria-label={description} title={description}>
              {sign}
            </span>
          );
        }
        const name = trialAddress({ run, model, task, repetition });
        return (
          <a
            key={repetition}
            href={`#${name}`}
            class={canRead(name) ? classes : `${classes} unkept`}
            title={description}
            aria-label={description}
            aria-current={repetition === current ? "true" : undefined}
            tabIndex={repetition === tabStop ? 0 : -1}
          >
            {sign}
          </a>
        );
      })}
    </span>
  );
}

/** Left and right go along a row of cells; up and down go to the same place in the next row. */
export function moveByArrows(event: KeyboardEvent): void {
  const cell = event.target as HTMLElement;
  const row = cell.closest("tr");
  if (!row || !cell.matches("a.cell") || event.altKey || event.metaKey || event.ctrlKey) return;
  const cellsIn = (container: Element | null): HTMLElement[] => [
    ...(container?.querySelectorAll<HTMLElement>("a.cell") ?? []),
  ];
  const at = cellsIn(row).indexOf(cell);
  const inRow = (other: Element | null) => cellsIn(other)[at] ?? cellsIn(other).at(-1);
  const next = {
    ArrowLeft: cellsIn(row)[at - 1],
    ArrowRight: cellsIn(row)[at + 1],
    ArrowUp: inRow(row.previousElementSibling),
    ArrowDown: inRow(row.nextElementSibling),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
