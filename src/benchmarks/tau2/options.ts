/** The name that stands for tau2-bench's tasks wherever a scenario is named. */
export const TAU2 = "tau2";

/** The benchmark's own, but for `retrieval`: its default, `alltools`, needs an embedding service and a sandbox. */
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
  /** Where the list of tasks is kept. Default: `afterstate` in the user's cache folder. */
  readonly cacheFolder?: string | undefined;
}
