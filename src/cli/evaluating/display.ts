import type { RunProgress } from "../../eval/index.js";
import { dollars, wholeNumber } from "../../report/index.js";
import { CLEAR_LINE } from "../output.js";

const REDRAW_MS = 200;
const PLAIN_LINE_MS = 10_000;

type Screen = Pick<NodeJS.WriteStream, "isTTY" | "columns"> & { write(text: string): unknown };

function formatDuration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds < 100) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 100 ? `${minutes} min` : `${(minutes / 60).toFixed(1)} h`;
}

/**
 * Shows a run's progress: one line that is redrawn on a terminal, and a new line every 10 s elsewhere. Returns the
 * function that stops it.
 */
export function showProgress(progress: RunProgress, screen: Screen = process.stderr): () => void {
  const live = screen.isTTY && process.env.TERM !== "dumb";
  const started = performance.now();
  const scoredAtStart = progress.scored;

  function line(running: boolean): string {
    const { planned, scored, passed, errors, spentUsd, unpriced } = progress;
    const done = scored + errors;
    const msEach = (performance.now() - started) / (done - scoredAtStart);
    return [
      `${wholeNumber(done)}/${wholeNumber(planned)} done`,
      `${wholeNumber(passed)} passed`,
      `${wholeNumber(errors)} in error`,
      spentUsd > 0 && `${dollars(spentUsd)}${unpriced ? " or more" : ""} spent`,
      running && done > scoredAtStart && `about ${formatDuration(msEach * (planned - done))} left`,
    ]
      .filter(Boolean)
      .join(", ");
  }

  const draw = (): unknown =>
    screen.write(live ? CLEAR_LINE + line(true).slice(0, (screen.columns || 80) - 1) : `${line(true)}\n`);
  const timer = setInterval(draw, live ? REDRAW_MS : PLAIN_LINE_MS).unref();
  return () => {
    clearInterval(timer);
    screen.write(`${live ? CLEAR_LINE : ""}${line(false)}\n`);
  };
}
