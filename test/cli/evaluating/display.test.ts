import { afterEach, expect, it, vi } from "vitest";
import { showProgress } from "../../../src/cli/evaluating/display.js";
import { Progress } from "../../../src/eval/running/progress.js";

afterEach(() => vi.useRealTimers().unstubAllEnvs());

function shown(isTTY) {
  vi.useFakeTimers().stubEnv("TERM", "xterm");
  const written = [];
  const progress = Object.assign(new Progress(100), { scored: 50 });
  const stop = showProgress(progress, { isTTY, columns: 30, write: (text) => written.push(text) });
  Object.assign(progress, { scored: 59, passed: 40, errors: 1, spentUsd: 1.5 });
  vi.advanceTimersByTime(10_000);
  stop();
  return written;
}

it("writes plain lines to a log, with the time left at the pace since the resume", () => {
  const counts = "60/100 done, 40 passed, 1 in error, $1.50 spent";
  expect(shown(false)).toEqual([`${counts}, about 40 s left\n`, `${counts}\n`]);
});

it("redraws one line that fits a terminal", () => {
  expect(new Set(shown(true).slice(0, -1))).toEqual(new Set(["\r\x1b[K60/100 done, 40 passed, 1 in "]));
});
