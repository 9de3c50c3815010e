// tau2-bench's settings: their defaults, their flags, and the options that they become.
import { InputError } from "../../errors/index.js";
import type { SettingSpecs, SettingValues } from "../benchmark.js";

/** The scenario name that selects tau2-bench. */
export const TAU2 = "tau2";

/**
 * The benchmark's defaults, except for `retrieval`. Its default, `alltools`, needs an embedding service and a sandbox.
 */
export const TAU2_DEFAULTS = {
  domains: ["airline", "retail", "telecom", "banking_knowledge"],
  retrieval: "bm25",
  maxSteps: 200,
  maxErrors: 10,
} as const;

export interface Tau2Options {
  /** A clone of tau2-bench, or its `data` folder. */
  readonly data: string;
  /** The interpreter in which it is installed. Default: `python3`. */
  readonly python?: string | undefined;
  /** The domains to load. */
  readonly domains?: readonly string[] | undefined;
  /** How the agent searches the banking domain's documents. */
  readonly retrieval?: string | undefined;
  readonly maxSteps?: number | undefined;
  readonly maxErrors?: number | undefined;
  /** A message with both text and calls ends the episode. Default: false. */
  readonly enforceProtocol?: boolean | undefined;
  /** Where the list of tasks is cached. Default: `afterstate` in the user's cache folder. */
  readonly cacheFolder?: string | undefined;
}

const { domains, retrieval, maxSteps, maxErrors } = TAU2_DEFAULTS;

export const SETTINGS = {
  data: {
    kind: "path",
    flag: {
      syntax: "--tau2-data <dir>",
      description: "a clone of tau2-bench, or its data folder",
      variable: "TAU2_DATA",
    },
  },
  python: {
    kind: "program",
    flag: {
      syntax: "--tau2-python <exe>",
      description: "the interpreter that has tau2-bench installed (default: python3)",
      variable: "TAU2_PYTHON",
    },
  },
  domains: {
    kind: "list",
    recorded: true,
    flag: {
      syntax: "--tau2-domains <names>",
      description: `load only these (default: ${domains.join(", ")})`,
      variable: "TAU2_DOMAINS",
    },
  },
  retrieval: {
    kind: "text",
    recorded: true,
    flag: {
      syntax: "--tau2-retrieval <name>",
      description: `how the agent searches the banking domain's documents (default: ${retrieval})`,
      variable: "TAU2_RETRIEVAL",
    },
  },
  max_steps: {
    kind: "count",
    recorded: true,
    flag: {
      syntax: "--tau2-max-steps <n>",
      description: `steps of the agent and the user together (default: ${maxSteps})`,
      variable: "TAU2_MAX_STEPS",
    },
  },
  max_errors: {
    kind: "count",
    recorded: true,
    flag: {
      syntax: "--tau2-max-errors <n>",
      description: `refused calls of the agent and the user together (default: ${maxErrors})`,
      variable: "TAU2_MAX_ERRORS",
    },
  },
  enforce_protocol: {
    kind: "switch",
    recorded: true,
    flag: {
      syntax: "--tau2-enforce-protocol",
      description: "end an episode in which a message has both text and calls",
      variable: "TAU2_ENFORCE_PROTOCOL",
    },
  },
} as const satisfies SettingSpecs;

export type Tau2Settings = SettingValues<typeof SETTINGS>;

export function optionsOf({ data, max_steps, max_errors, enforce_protocol, ...rest }: Tau2Settings): Tau2Options {
  if (data) return { ...rest, data, maxSteps: max_steps, maxErrors: max_errors, enforceProtocol: enforce_protocol };
  const advice =
    "Give --tau2-data (or TAU2_DATA) a clone of sierra-research/tau2-bench at its tag v1.0.1, " +
    "and --tau2-python (or TAU2_PYTHON) the Python that has it installed.";
  throw new InputError("no_tau2_data", `${TAU2} runs from your own installation. ${advice}`);
}
