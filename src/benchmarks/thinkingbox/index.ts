// ThinkingBox-Bench as a `Benchmark`. Everything but its settings is loaded on first use. In this folder, "the
// framework" is the installed `thinkingbox` package, and "native" means in its format.
import { InputError } from "../../errors/index.js";
import type { Benchmark, SettingSpecs, SettingValues } from "../benchmark.js";
import { RELEASE } from "./data/release.js";
import { THINKINGBOX, type ThinkingBoxOptions } from "./options.js";

const SETTINGS = {
  data: {
    kind: "path",
    flag: {
      syntax: "--thinkingbox-data <dir>",
      description: "a clone of thinkingbox-data, or its dataset folder",
      variable: "THINKINGBOX_DATA",
      preferredVariable: "OPENENV_TB_DATASET",
    },
  },
  python: {
    kind: "program",
    flag: {
      syntax: "--python <exe>",
      description: "the interpreter that has ThinkingBox installed (default: python3)",
      variable: "THINKINGBOX_PYTHON",
    },
  },
  test_list: {
    kind: "path",
    flag: {
      syntax: "--test-list <path>",
      description: "a YAML list of tasks, or a test file or folder (default: the benchmark's list)",
      variable: "AFTERSTATE_TEST_LIST",
    },
  },
  agent: {
    kind: "text",
    flag: {
      syntax: "--thinkingbox-agent <name>",
      description: "a file in dataset/agent (default: think)",
      variable: "OPENENV_TB_AGENT",
    },
  },
  servers: {
    kind: "path",
    flag: {
      syntax: "--thinkingbox-servers <file>",
      description: "the servers.yaml (default: the data's own)",
      variable: "TB_MCP_START_SERVERS_FILE",
    },
  },
  typesense_url: {
    kind: "text",
    flag: {
      syntax: "--typesense-url <url>",
      description: "a real Typesense for policy search (default: the embedded search)",
      variable: "AFTERSTATE_TYPESENSE_URL",
    },
  },
  fresh_processes: {
    kind: "switch",
    flag: {
      syntax: "--fresh-processes",
      description: "start each episode's Python servers anew instead of forking them",
      variable: "AFTERSTATE_FRESH_PROCESSES",
    },
  },
  judge_type: { kind: { oneOf: ["legacy", "motivation"] } },
  user_can_end_conversation: { kind: "switch" },
  always_json_output: { kind: "switch" },
  geteffects_proxy_info: { kind: "switch" },
} as const satisfies SettingSpecs;

type ThinkingBoxSettings = SettingValues<typeof SETTINGS>;

function optionsOf(given: ThinkingBoxSettings, config: string | undefined): ThinkingBoxOptions {
  const { data, python, agent, servers } = given;
  if (!data) {
    const advice =
      "Give --thinkingbox-data and --python, or set THINKINGBOX_DATA and THINKINGBOX_PYTHON. " +
      `To install it, see ${RELEASE.guide}`;
    throw new InputError("no_thinkingbox_data", `${THINKINGBOX} runs from your own installation. ${advice}`);
  }
  return {
    data,
    python,
    testList: given.test_list,
    agent,
    servers,
    typesenseUrl: given.typesense_url,
    fork: given.fresh_processes ? false : undefined,
    config,
    settings: {
      judgeType: given.judge_type ?? "legacy",
      userCanEnd: given.user_can_end_conversation ?? false,
      alwaysJson: given.always_json_output ?? false,
      proxyInfo: given.geteffects_proxy_info ?? false,
    },
  };
}

export const thinkingBox: Benchmark<typeof SETTINGS> = {
  name: THINKINGBOX,
  title: "ThinkingBox",
  winsOverFolder: true,
  settings: SETTINGS,
  config: { variable: "OPENENV_TB_CONFIG", load: async () => (await import("./config/config.js")).nativeConfigOf },
  async open(settings, configFile) {
    const options = optionsOf(settings, configFile);
    return (await import("./scenario.js")).openThinkingBox(options);
  },
  exporter: { description: "for tb agg", load: async () => (await import("./export.js")).inferOutputFormat },
};
