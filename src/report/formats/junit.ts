// JUnit XML: a suite for each agent of each run, and a case for each task.
import { crashedOrTimedOut } from "../../events/index.js";
import { readTrialAt, type TrialStatus } from "../../runs/index.js";
import { RunResults } from "../run-results.js";
import { withDistinctLabels } from "../summary/summarise.js";
import type { ModelSummary, TaskResult } from "../summary/summary.js";
import { endingText } from "../text/labels.js";
import { formatCount, wholeNumber } from "../text/numbers.js";
import { plainLine, plainText } from "../text/plain-text.js";
import { verdictEntries } from "./trial-text.js";

/** CI systems cut or refuse large reports, so a case describes only this much. */
const MAX_TRIALS_DESCRIBED = 5;
const MAX_TRIAL_LENGTH = 4000;
const MAX_MESSAGE_LENGTH = 300;

/** Characters that `plainText` keeps but XML 1.0 can't hold, even as a character reference. */
const NOT_XML = /[\uFFFE\uFFFF\p{Surrogate}]/gu;
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const xmlText = (text: string): string =>
  plainText(text)
    .replace(NOT_XML, "\uFFFD")
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);

const attributes = (values: Record<string, string | number>): string =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${xmlText(plainLine(`${value}`))}"`)
    .join("");

const truncate = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}…` : text);

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

type Outcome = "failure" | "error" | "skipped" | "passed";

/** A task is a JUnit failure if any trial failed. An infrastructure error is never reported as a failure. */
function outcomeOf({ planned, scored, passed, errors }: TaskResult): Outcome {
  if (passed < scored) return "failure";
  if (errors > 0) return "error";
  return scored < planned ? "skipped" : "passed";
}

interface Suite {
  readonly run: RunResults;
  readonly model: ModelSummary;
  /** Milliseconds over all attempts, by task. */
  readonly times: ReadonlyMap<string, number>;
}

function totals(suites: readonly Suite[]): Record<string, string | number> {
  const outcomes = suites.flatMap(({ model }) => model.tasks.map(outcomeOf));
  const count = (outcome: Outcome): number => outcomes.filter((each) => each === outcome).length;
  const time = seconds(suites.flatMap(({ times }) => [...times.values()]).reduce((total, ms) => total + ms, 0));
  return {
    tests: outcomes.length,
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
    time,
  };
}

/** Describes the first few trials in `text`, and gives the first one's cause in one line as `reason`. */
async function describeTrials(dir: string, trials: readonly TrialStatus[]): Promise<{ reason: string; text: string }> {
  const blocks: string[] = [];
  let reason: string | undefined;
  for (const { span } of trials.slice(0, MAX_TRIALS_DESCRIBED)) {
    const trial = await readTrialAt(dir, span);
    const [entries, ending] = [verdictEntries(trial), endingText(trial.finish_reason)];
    const first = entries.find((entry) => !/^\s*(flags|rubric\s+holds:) /.test(entry));
    // For an agent that crashed, its error is more useful than the findings about what it left undone.
    reason ??=
      (crashedOrTimedOut(trial.finish_reason) && trial.error) || (first?.trim().replace(/\s+/, ": ") ?? ending);
    blocks.push(truncate([`Repetition ${trial.repetition}. ${ending}`, ...entries].join("\n"), MAX_TRIAL_LENGTH));
  }
  if (trials.length > blocks.length) blocks.push(`And ${formatCount(trials.length - blocks.length, "more trial")}.`);
  return { reason: truncate(reason ?? "", MAX_MESSAGE_LENGTH), text: xmlText(blocks.join("\n\n")) };
}

async function caseBody({ run, model }: Suite, task: TaskResult): Promise<string[]> {
  const outcome = outcomeOf(task);
  const share = (count: number): string => `${wholeNumber(count)} of ${formatCount(task.planned, "trial")}`;
  if (outcome === "passed") return [];
  if (outcome === "skipped")
    return [`<skipped${attributes({ message: `Not run: ${share(task.planned - task.scored)}` })}/>`];
  const trials = run.ledger.ofTask(model.model, task.task_uid);
  const [failed = [], errored = []] = ["fail", "system_error"].map((verdictName) =>
    trials.filter(({ verdict }) => verdict === verdictName),
  );
  const errors = await describeTrials(run.dir, errored);
  if (outcome === "error") {
    const message = `${share(errored.length)} met an infrastructure error. ${errors.reason}`;
    return [`<error${attributes({ type: errored[0]?.stage ?? "system_error", message })}>${errors.text}</error>`];
  }
  const { reason, text } = await describeTrials(run.dir, failed);
  const failure = `<failure${attributes({ type: "fail", message: `${share(failed.length)} failed. ${reason}` })}>${text}</failure>`;
  return errored.length ? [failure, `<system-err>${errors.text}</system-err>`] : [failure];
}

async function readSuites(dirs: readonly string[]): Promise<Suite[]> {
  const suites: Suite[] = [];
  for (const dir of new Set(dirs)) {
    const run = new RunResults(dir);
    const times = new Map(run.manifest.models.map(({ id }) => [id, new Map<string, number>()]));
    await run.catchUp(({ trial: { model, task_uid, timings } }) => {
      times.get(model)?.set(task_uid, (times.get(model)?.get(task_uid) ?? 0) + (timings.total_ms ?? 0));
    });
    suites.push(...run.models().map((model) => ({ run, model, times: times.get(model.model) ?? new Map() })));
  }
  const labelled = withDistinctLabels(suites.map(({ model }) => model));
  return suites.map((suite, at) => ({ ...suite, model: labelled[at] ?? suite.model }));
}

export async function* junitLines(dirs: readonly string[]): AsyncGenerator<string> {
  const suites = await readSuites(dirs);
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<testsuites${attributes({ name: "afterstate", ...totals(suites) })}>\n`;
  for (const suite of suites) {
    const { label, tasks } = suite.model;
    yield `  <testsuite${attributes({ name: label, ...totals([suite]) })}>\n`;
    for (const task of tasks) {
      // CI systems tell cases apart by these two names alone, so the agent is in one of them.
      const names = { classname: label, name: task.task_uid, time: seconds(suite.times.get(task.task_uid) ?? 0) };
      const body = (await caseBody(suite, task)).map((line) => `      ${line}\n`).join("");
      yield `    <testcase${attributes(names)}${body ? `>\n${body}    </testcase>` : "/>"}\n`;
    }
    yield "  </testsuite>\n";
  }
  yield "</testsuites>\n";
}
