import type { Manifest, Trial, TrialKey } from "../../runs/index.js";
import type { Json } from "../../world/index.js";

export interface ExportOptions {
  /** Failures too, in a format that has only passes by default. */
  readonly all?: boolean | undefined;
  readonly model?: string | undefined;
  readonly scenario?: string | undefined;
  /** Tool arguments as objects, which chat templates take, rather than as JSON text. Default: false. */
  readonly objectArguments?: boolean | undefined;
  /** Talk and stop with `send_message` and `finish_task`, as under TRL. Default: only an agent program's trials do. */
  readonly toolDialect?: boolean | undefined;
  /** Keep the agent's reasoning. Default: false. */
  readonly reasoning?: boolean | undefined;
  /** Told, after the last record, what the user should know about them. */
  readonly warn?: ((message: string) => void) | undefined;
}

/** How a format that is one document joins its records. */
export interface DocumentLayout {
  /** The document has no place for other trials. */
  holds(trial: TrialKey): boolean;
  readonly start: string;
  encode(record: Json): string;
  readonly separator: string;
  readonly end: string;
}

/** One way to write trials, by default as JSON lines. It is given the line that counts of each trial, and no other attempt. */
export interface ExportFormat {
  /** Meant for fine-tuning, so evaluation-only data is refused. */
  readonly forTraining: boolean;
  /** Its readers can't tell models apart, so a run of several is refused without a choice. Default: false. */
  readonly oneModel?: boolean;
  /** For a format that is one document. It is given the trials to export, and throws `InputError` to refuse them. */
  layout?(manifest: Manifest, trials: readonly TrialKey[]): Promise<DocumentLayout>;
  verdicts(options: ExportOptions): readonly Trial["verdict"][];
  /** Undefined leaves the trial out. */
  convert(trial: Trial, manifest: Manifest, options: ExportOptions): Json | undefined;
}
