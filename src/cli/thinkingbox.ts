import { type Command, Option } from "commander";
import { RELEASE } from "../benchmarks/thinkingbox/data/release.js";
import { THINKINGBOX, type ThinkingBoxOptions } from "../benchmarks/thinkingbox/options.js";
import { InputError } from "../errors/input-error.js";
import type { Scenario } from "../scenario/scenario.js";
import { saysYes } from "./arguments.js";
import type { Config } from "./config.js";

export interface ThinkingBoxFlags {
  readonly config?: string | undefined;
  readonly thinkingboxData?: string | undefined;
  readonly python?: string | undefined;
  readonly testList?: string | undefined;
  readonly thinkingboxAgent?: string | undefined;
  readonly thinkingboxServers?: string | undefined;
  readonly typesenseUrl?: string | undefined;
  readonly freshProcesses?: boolean | undefined;
}

/** Adds the flags that say where a ThinkingBox installation is and what of it to run. */
export function addThinkingBoxOptions(command: Command): Command {
  const add = (flags: string, description: string, variable: string): void => {
    command.addOption(new Option(flags, description).helpGroup("ThinkingBox:").env(variable));
  };
  add("--thinkingbox-data <dir>", "a clone of thinkingbox-data, or its dataset folder", "THINKINGBOX_DATA");
  add("--python <exe>", "the interpreter that has ThinkingBox installed (default: python3)", "THINKINGBOX_PYTHON");
  add(
    "--test-list <path>",
    "a YAML list of tasks, or a test file or folder (default: the benchmark's list)",
    "AFTERSTATE_TEST_LIST",
  );
  add("--thinkingbox-agent <name>", "a file in dataset/agent (default: think)", "OPENENV_TB_AGENT");
  add("--thinkingbox-servers <file>", "the servers.yaml (default: the data's own)", "TB_MCP_START_SERVERS_FILE");
  add(
    "--typesense-url <url>",
    "a real Typesense for policy search (default: the embedded search)",
    "AFTERSTATE_TYPESENSE_URL",
  );
  add(
    "--fresh-processes",
    "start each episode's Python servers anew instead of forking them",
    "AFTERSTATE_FRESH_PROCESSES",
  );
  return command.hook("preAction", () => {
    const { OPENENV_TB_CONFIG, OPENENV_TB_DATASET } = process.env;
    if (command.getOptionValueSource("freshProcesses") === "env") {
      command.setOptionValueWithSource("freshProcesses", saysYes("AFTERSTATE_FRESH_PROCESSES"), "env");
    }
    if (OPENENV_TB_DATASET && command.getOptionValueSource("thinkingboxData") !== "cli") {
      command.setOptionValueWithSource("thinkingboxData", OPENENV_TB_DATASET, "env");
    }
    // This one names paid models, so it must not reach a command that is about other scenarios.
    if (OPENENV_TB_CONFIG && command.args.includes(THINKINGBOX) && !command.getOptionValue("config")) {
      command.setOptionValueWithSource("config", OPENENV_TB_CONFIG, "env");
    }
  });
}

function optionsFrom(flags: ThinkingBoxFlags, { thinkingbox: section = {} }: Config): ThinkingBoxOptions {
  const data = flags.thinkingboxData || section.data;
  if (!data) {
    const advice = `Give --thinkingbox-data and --python. To install it, see ${RELEASE.guide}`;
    throw new InputError("no_thinkingbox_data", `${THINKINGBOX} runs from your own installation. ${advice}`);
  }
  return {
    data,
    python: flags.python || section.python,
    testList: flags.testList || section.test_list,
    agent: flags.thinkingboxAgent || section.agent,
    servers: flags.thinkingboxServers || section.servers,
    typesenseUrl: flags.typesenseUrl || section.typesense_url,
    fork: flags.freshProcesses || section.fresh_processes ? false : undefined,
    config: flags.config,
    settings: {
      judgeType: section.judge_type ?? "legacy",
      userCanEnd: section.user_can_end_conversation ?? false,
      alwaysJson: section.always_json_output ?? false,
      proxyInfo: section.geteffects_proxy_info ?? false,
    },
  };
}

/** Loads its code only when it is called, since every command imports this file. */
export async function openThinkingBoxFrom(flags: ThinkingBoxFlags): Promise<Scenario> {
  const options = optionsFrom(flags, (await import("./config.js")).readConfig(flags.config));
  const { openThinkingBox } = await import("../benchmarks/thinkingbox/scenario.js");
  return openThinkingBox(options);
}
