import type { Manifest, Trial, TrialKey } from "../../runs/index.js";
import type { Json } from "../../world/index.js";

export interface ExportOptions {
  /** Include failures, in a format that has only passes by default. */
  readonly all?: boolean | undefined;
  readonly model?: string | undefined;
  readonly scenario?: string | undefined;
  /** Tool arguments as objects, which chat templates take, rather than as JSON text. Default: false. */
  readonly objectArguments?: boolean | undefined;
  /** Talk and stop with `send_message` and `finish_task`, as under TRL. Default: only an agent program's trials do. */
  readonly toolDialect?: boolean | undefined;
  /** Keep the agent's reasoning. Default: false. */
  readonly reasoning?: boolean | undefined;
  /** Called after the last record with any warning about what was exported. */
  readonly warn?: ((message: string) => void) | undefined;
}

/** How a format that is one document joins its records. */
export interface DocumentLayout {
  /** Whether the document has a place for this trial. Other trials are left out. */
  includes(trial: TrialKey): boolean;
  readonly start: string;
  encode(record: Json): string;
  readonly separator: string;
  readonly end: string;
}

/** A format to export trials in, by default as JSON lines. It is given only each trial's attempt that counts. */
export interface ExportFormat {
  /** Meant for fine-tuning, so evaluation-only data is refused. */
  readonly forTraining: boolean;
  /** The format can't tell models apart, so a run with several needs `--model`. Default: false. */
  readonly oneModel?: boolean;
  /** For a format that is one document. It is given the trials to export, and throws `InputError` to refuse them. */
  layout?(manifest: Manifest, trials: readonly TrialKey[]): Promise<DocumentLayout>;
  verdicts(options: ExportOptions): readonly Trial["verdict"][];
  /** Returns the trial's record, or undefined to leave it out. */
  convert(trial: Trial, manifest: Manifest, options: ExportOptions): Json | undefined;
}
