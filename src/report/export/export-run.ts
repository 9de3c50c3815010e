import { didYouMean, InputError, quote } from "../../errors/index.js";
import {
  type Ledger,
  type Manifest,
  readLedger,
  readManifest,
  scanTrials,
  type Trial,
  type TrialKey,
  unscoredTrials,
} from "../../runs/index.js";
import type { Json } from "../../world/index.js";
import { requireKnown } from "../choose-trial.js";
import { formatCount } from "../text/numbers.js";
import { chat } from "./chat.js";
import type { DocumentLayout, ExportFormat, ExportOptions } from "./format.js";

export type ExportFormats = Readonly<Record<string, ExportFormat>>;

/** The exported records. `layout` says how to join them into one document, and is undefined for JSON lines. */
export type ExportedRun = AsyncIterable<Json> & { readonly layout: DocumentLayout | undefined };

function formatNamed(name: string, others: ExportFormats): ExportFormat {
  const formats = new Map(Object.entries({ chat, ...others }));
  const format = formats.get(name);
  if (format) return format;
  throw new InputError("unknown_format", `There is no format ${quote(name)}.${didYouMean(name, formats.keys())}`);
}

function refuseEvaluationOnly(dir: string, manifest: Manifest, only: string | undefined): void {
  const evaluationOnly = manifest.scenarios.find(({ name, rules }) => rules.evaluation_only && (only ?? name) === name);
  if (!evaluationOnly) return;
  const hint = manifest.scenarios.some(({ rules }) => !rules.evaluation_only) ? " Choose another with --scenario." : "";
  const problem = `scenario ${evaluationOnly.name} is for evaluation only, and may not be exported for training.${hint}`;
  throw new InputError("evaluation_only", problem, { file: dir });
}

/** Returns a test of whether a trial belongs to a published benchmark and isn't known to be in its `train` split. */
function heldOutTest({ scenarios, tasks }: Manifest): (trial: Trial) => boolean {
  const published = new Set(scenarios.flatMap(({ name, provenance }) => (provenance.domains ? name : [])));
  const train = new Set(tasks?.flatMap(({ uid, split }) => (split === "train" ? uid : [])));
  return ({ scenario, task_uid }) => published.has(scenario) && !train.has(task_uid);
}

function heldOutWarning({ tasks }: Manifest, count: number, example: string): string {
  // A server's recording has no list of tasks, and so no splits.
  const where = tasks ? "outside its train split" : "that may be outside its train split";
  const risk = "A model that is trained on them has seen the answers, and its score compares with no other.";
  return `The export has ${formatCount(count, "trial")} of a benchmark's tasks ${where}, such as ${example}. ${risk} Train on a run with --split train.`;
}

async function* convertAll(
  dir: string,
  ledger: Ledger,
  format: ExportFormat,
  options: ExportOptions,
  layout?: DocumentLayout,
) {
  // The manifest is read after the ledger, so that for a run in progress it has the prompts of every trial that counts.
  const manifest = readManifest(dir);
  const verdicts = format.verdicts(options);
  const isHeldOut = heldOutTest(manifest);
  const isChosen = (trial: TrialKey & Pick<Trial, "scenario">): boolean =>
    (options.model ?? trial.model) === trial.model &&
    (options.scenario ?? trial.scenario) === trial.scenario &&
    (!layout || layout.includes(trial));
  const heldOut: string[] = [];
  for await (const { trial, span } of scanTrials(dir)) {
    if (ledger.get(trial)?.span.offset !== span.offset || !verdicts.includes(trial.verdict)) continue;
    if (!isChosen(trial)) continue;
    const converted = format.convert(trial, manifest, options);
    if (converted === undefined) continue;
    if (format.forTraining && isHeldOut(trial)) heldOut.push(trial.task_uid);
    yield converted;
  }
  if (heldOut[0]) options.warn?.(heldOutWarning(manifest, heldOut.length, heldOut[0]));
  // The other formats are for scoring, and their readers can't tell that trials are missing.
  const unscored = format.forTraining ? 0 : [...unscoredTrials(manifest, ledger)].filter(isChosen).length;
  if (unscored > 0) {
    options.warn?.(
      `The run is incomplete, with ${formatCount(unscored, "trial")} not scored. Resume it before you quote a score.`,
    );
  }
}

/**
 * Exports a run's trials as `chat`, or in one of `formats`. Bad options or a damaged run throw before any record is
 * produced.
 */
export async function exportRun(
  dir: string,
  name: string,
  options: ExportOptions = {},
  formats: ExportFormats = {},
): Promise<ExportedRun> {
  const format = formatNamed(name, formats);
  const manifest = readManifest(dir);
  const [models, scenarios] = [
    manifest.models.map(({ id }) => id),
    manifest.scenarios.map((scenario) => scenario.name),
  ];
  requireKnown("model", options.model, models, dir);
  requireKnown("scenario", options.scenario, scenarios, dir);
  if (format.oneModel && models.length > 1 && !options.model) {
    const problem = `the ${name} format holds one model's trials. Choose with --model: ${models.join(", ")}.`;
    throw new InputError("several_models", problem, { file: dir });
  }
  if (format.forTraining) refuseEvaluationOnly(dir, manifest, options.scenario);
  const ledger = await readLedger(dir, manifest);
  const ofModel = ({ model }: TrialKey): boolean => model === (options.model ?? model);
  const layout = await format.layout?.(manifest, [...ledger.statuses()].filter(ofModel));
  return Object.assign(convertAll(dir, ledger, format, options, layout), { layout });
}
