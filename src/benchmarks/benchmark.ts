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
  /** The provenance has it under the same key, and `regrade` takes it from there by default. Never for a path. */
  readonly recorded?: boolean;
  /** Absent where only a config file gives it. */
  readonly flag?: {
    /** As in `--name <value>`. */
    readonly syntax: string;
    readonly description: string;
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

/** By their keys in the benchmark's section of a config file. */
export type SettingSpecs = Readonly<Record<string, BenchmarkSetting>>;
export type SettingValues<Specs extends SettingSpecs = SettingSpecs> = {
  readonly [Key in keyof Specs]?: ValueOf<Specs[Key]["kind"]> | undefined;
};

/** What a benchmark's own config file says, in the terms of ours. */
export interface NativeConfig {
  readonly models: ModelEntry[] | undefined;
  readonly user: ModelEntry | undefined;
  readonly judge: ModelEntry | undefined;
  readonly settings: SettingValues;
}

/** Trials that the benchmark's own runner played, as a run of ours. */
export interface ImportedRun {
  readonly manifest: Manifest;
  /** Each is worked out when it is asked for. */
  readonly trials: AsyncIterable<{ readonly trial: Trial; readonly briefing: AgentPrompt }>;
  close(): Promise<void>;
}

/**
 * A public benchmark, run by its own code from the user's installation of it. Every command imports the list of these,
 * so each function loads its code only when it is called.
 */
export interface Benchmark<Specs extends SettingSpecs = SettingSpecs> {
  /** Stands for it wherever a scenario is named. It also names its config section and its file format. */
  readonly name: string;
  readonly title: string;
  /** Default: a folder of its name wins, so that a new benchmark changes no command that worked. */
  readonly winsOverFolder?: boolean;
  readonly settings: Specs;
  /** Its own kind of config file. The reader gives undefined for a file that is not one. */
  readonly config?: {
    /** Names such a file, for the commands that name the benchmark. */
    readonly variable: string;
    load(): Promise<(file: YamlFile) => NativeConfig | undefined>;
  };
  /** The model as the benchmark would run it, where the entry leaves that open. */
  withModelDefaults?<Entry extends ModelConfig>(entry: Entry): Entry;
  /** Checks the installation and loads its tasks. The caller closes the scenario. */
  open(settings: SettingValues<Specs>, configFile?: string): Promise<Scenario>;
  readonly exporter?: {
    /** For the command line's help. */
    readonly description: string;
    /** Otherwise `load` is given no settings. */
    readonly usesInstallation?: boolean;
    load(settings: SettingValues<Specs>): Promise<ExportFormat>;
  };
  readonly importer?: {
    readonly description: string;
    /** Throws `InputError` for a file that can't be imported, before any trial is worked out. */
    read(files: readonly string[], settings: SettingValues<Specs>): Promise<ImportedRun>;
  };
}
