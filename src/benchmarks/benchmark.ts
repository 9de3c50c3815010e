// The interface that each benchmark implements, and the way in which it declares its settings.
import type { YamlFile } from "../files/index.js";
import type { ModelConfig, ModelEntry } from "../models/index.js";
import type { ExportFormat } from "../report/index.js";
import type { AgentPrompt, Manifest, Trial } from "../runs/index.js";
import type { Scenario } from "../scenario/index.js";

/** In a config file, a `path` is relative to the file, and so is a `program` that is more than a bare name. */
export type SettingKind =
  "text" | "path" | "program" | "switch" | "count" | "list" | { readonly oneOf: readonly string[] };

export interface BenchmarkSetting {
  readonly kind: SettingKind;
  /**
   * A run's provenance records the value under the same key, and `regrade` defaults to it. Never set this on a path.
   */
  readonly recorded?: boolean;
  /** Absent for a setting that only a config file can give. */
  readonly flag?: {
    /** The flag as the help shows it, such as `--name <value>`. */
    readonly syntax: string;
    readonly description: string;
    /** The environment variable that gives the value when the flag is absent. */
    readonly variable: string;
    /** Another variable, which wins over `variable`. */
    readonly preferredVariable?: string;
  };
}

type ValueOf<Kind> = Kind extends { readonly oneOf: readonly (infer Choice)[] }
  ? Choice
  : Kind extends "switch"
    ? boolean
    : Kind extends "count"
      ? number
      : Kind extends "list"
        ? readonly string[]
        : string;

/** A benchmark's settings, by their keys in its section of a config file. */
export type SettingSpecs = Readonly<Record<string, BenchmarkSetting>>;
export type SettingValues<Specs extends SettingSpecs = SettingSpecs> = {
  readonly [Key in keyof Specs]?: ValueOf<Specs[Key]["kind"]> | undefined;
};

/** A benchmark's own config file, translated into afterstate's models and settings. */
export interface NativeConfig {
  readonly models: ModelEntry[] | undefined;
  readonly user: ModelEntry | undefined;
  readonly judge: ModelEntry | undefined;
  readonly settings: SettingValues;
}

/** Results from the benchmark's own runner, converted to an afterstate run. */
export interface ImportedRun {
  readonly manifest: Manifest;
  /** Each trial is converted only when the iteration reaches it. */
  readonly trials: AsyncIterable<{ readonly trial: Trial; readonly agentPrompt: AgentPrompt }>;
  close(): Promise<void>;
}

/**
 * A public benchmark, run by its own code from the user's installation of it. Every command imports the list of these,
 * so each function loads its code only when it is called.
 */
export interface Benchmark<Specs extends SettingSpecs = SettingSpecs> {
  /** The scenario name that selects the benchmark. It also names its config section and its export format. */
  readonly name: string;
  readonly title: string;
  /**
   * Whether the name means the benchmark even when a folder has that name. By default the folder wins, so that adding a
   * benchmark breaks no existing command.
   */
  readonly winsOverFolder?: boolean;
  readonly settings: Specs;
  /** Reads the benchmark's own config format. The reader returns undefined for a file in another format. */
  readonly config?: {
    /** The environment variable that names such a file. Only commands that name the benchmark read it. */
    readonly variable: string;
    load(): Promise<(file: YamlFile) => NativeConfig | undefined>;
  };
  /** Fills in the sampling settings that the benchmark would use, where the entry leaves them open. */
  withModelDefaults?<Entry extends ModelConfig>(entry: Entry): Entry;
  /** Checks the installation and loads its tasks. The caller closes the scenario. */
  open(settings: SettingValues<Specs>, configFile?: string): Promise<Scenario>;
  readonly exporter?: {
    /** For the command line's help. */
    readonly description: string;
    /** Whether exporting needs the installation. If not, `load` is given no settings. */
    readonly usesInstallation?: boolean;
    load(settings: SettingValues<Specs>): Promise<ExportFormat>;
  };
  readonly importer?: {
    readonly description: string;
    /** Throws `InputError` for a file that can't be imported, before any trial is converted. */
    read(files: readonly string[], settings: SettingValues<Specs>): Promise<ImportedRun>;
  };
}
