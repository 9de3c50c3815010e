/** The scenario name that selects ThinkingBox's tasks. */
export const THINKINGBOX = "thinkingbox";

/** The settings of a ThinkingBox config file that change how an episode runs. */
export interface EpisodeSettings {
  /** Default: `legacy`. */
  readonly judgeType?: "legacy" | "motivation" | undefined;
  /** The simulated user may end the conversation. Default: false. */
  readonly userCanEnd?: boolean | undefined;
  /** A tool's result that is not JSON is wrapped in an object. Default: false. */
  readonly alwaysJson?: boolean | undefined;
  /** Tests find the log of calls among the effects. Default: false. */
  readonly proxyInfo?: boolean | undefined;
}

export interface ThinkingBoxOptions {
  /** A clone of thinkingbox-data, another folder with a `dataset/`, or that `dataset/` itself. */
  readonly data: string;
  /** The interpreter in which the framework and the servers are installed. Default: `python3`. */
  readonly python?: string | undefined;
  /** A YAML list of UIDs, or a test file or folder. Default: the benchmark's list, or else every test of the dataset. */
  readonly testList?: string | undefined;
  /** The name of a file in `dataset/agent`. Default: `think`. */
  readonly agent?: string | undefined;
  /** Default: `servers/servers.yaml` in the data folder. */
  readonly servers?: string | undefined;
  /** A real Typesense, whose key is read from `TYPESENSE_API_KEY`. Default: the embedded search. */
  readonly typesenseUrl?: string | undefined;
  /** False starts a fresh process for each episode. Default: true where the system can fork. */
  readonly fork?: boolean | undefined;
  /** The config file in use, which a client may name again at reset. */
  readonly config?: string | undefined;
  readonly settings?: EpisodeSettings | undefined;
  /** Where loaded tasks are cached. Default: `afterstate` in the user's cache folder. */
  readonly cacheFolder?: string | undefined;
}
