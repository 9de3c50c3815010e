// `afterstate doctor`: tries each endpoint, program and scenario, and prints one line for each.
import { benchmarkNamed } from "../../benchmarks/index.js";
import { InputError, messageOf } from "../../errors/index.js";
import {
  episodeLimits,
  playLimitsOf,
  prependInstructions,
  type RoleEndpoint,
  remoteEnvironment,
  selectTasks,
  tryAgent,
  tryEndpoint,
} from "../../eval/index.js";
import type { Model, ModelDiagnosis } from "../../models/index.js";
import { formatCount, plainLine } from "../../report/index.js";
import { type AgentPrompt, agentPromptAt } from "../../runs/index.js";
import { builtinNames, findTask, tasksInScope } from "../../scenario/index.js";
import { type Config, readConfig } from "../config.js";
import { actorFrom, modelFactoryFor } from "../models.js";
import { jsonOutput, STDOUT, writeOutput } from "../output.js";
import { preferFolders } from "../scenario-names.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { agentModels, instructionsFor } from "./agents.js";
import type { EvalFlags } from "./flags.js";
import { programEntries, programMaker } from "./program.js";

type AgentPrompts = Map<string, AgentPrompt>;
type Health = Omit<ModelDiagnosis, "usage">;
type DoctorCheck = Health & { readonly part: RoleEndpoint["role"] | "scenario" | "server" };

/** Runs one check. An error becomes a failed result, so that it doesn't hide the other checks. */
async function check(part: DoctorCheck["part"], examine: () => Promise<Health | undefined>): Promise<DoctorCheck[]> {
  try {
    const found = await examine();
    return found ? [{ part, status: found.status, code: found.code, message: found.message }] : [];
  } catch (error) {
    return [
      { part, status: "failed", code: error instanceof InputError ? error.code : part, message: messageOf(error) },
    ];
  }
}

function checkEndpoint(
  role: RoleEndpoint["role"],
  create: () => Model | undefined,
  agentPrompts?: AgentPrompts,
): Promise<DoctorCheck[]> {
  return check(role, async () => {
    const model = create();
    return model && tryEndpoint({ role, model, agentPrompts });
  });
}

/** Starts a scenario, and adds the prompts and tools that it gives an agent to `agentPrompts`. */
async function examineScenario(
  name: string,
  flags: EvalFlags,
  levels: readonly number[],
  agentPrompts: AgentPrompts,
): Promise<Health | undefined> {
  const scenarios = await openScenarios([name], flags).catch((error) => {
    // A folder's errors name its file already.
    if (!benchmarkNamed(name) || !(error instanceof InputError)) throw error;
    throw new InputError(error.code, `${name}: ${error.message}`);
  });
  try {
    for (const scenario of scenarios) {
      await scenario.probe();
      const names = new Set<string>();
      for (const level of levels) {
        tasksInScope(scenario, { level });
        const agentPrompt = await agentPromptAt(scenario, level);
        agentPrompts.set(level ? `${scenario.name} at level ${level}` : scenario.name, agentPrompt);
        for (const tool of agentPrompt.tools) names.add(tool.name);
      }
      const tools = formatCount(names.size, "tool");
      const { notices, canonical, domains } = scenario.provenance;
      const lacksUser = scenario.rules.needsUserModel && !flags.userModel && !readConfig(flags.config).user;
      const message = [
        // A benchmark with domains has different tools in each, so no count is given.
        domains
          ? `${scenario.name} (version ${scenario.version}) starts. ${scenario.description}`
          : `${scenario.name} starts, with ${tools}.`,
        ...(canonical ? ["Its code, data and rules are the published ones."] : []),
        ...(Array.isArray(notices) ? notices : []),
        ...(lacksUser ? ['Any agent but a script needs --user-model, or "user" in a config file.'] : []),
      ].join(" ");
      return { status: "ok", code: "ok", message };
    }
    return undefined;
  } catch (error) {
    if (error instanceof InputError && error.code === "unknown_level") throw error;
    return { status: "failed", code: "backend", message: `${name}: ${messageOf(error)}` };
  } finally {
    await closeScenarios(scenarios);
  }
}

/** How many of a scenario's tasks are searched for one with a user. */
const MAX_SEARCHED_TASKS = 30;

/** Has each program and service play the start of one task: the scenario's first that has a user, or else its first. */
async function checkPrograms(
  name: string | undefined,
  flags: EvalFlags,
  config: Config,
  levels?: number[],
): Promise<DoctorCheck[]> {
  const create = programMaker(flags, config, { warn: () => {} });
  const limits = episodeLimits(playLimitsOf(config.limits));
  const tries = programEntries(flags, config).map((entry) =>
    check("agent", async () => {
      const agent = create(entry);
      if (!name) throw new InputError("no_scenario", `${agent.id} runs in process only, and needs a scenario here.`);
      const scenarios = await openScenarios([name], flags);
      try {
        const uids = selectTasks(scenarios, { levels, limit: MAX_SEARCHED_TASKS }, true).map(({ uid }) => uid);
        const uid = uids.find((each) => findTask(scenarios, each).task.user) ?? uids[0];
        const { scenario, task } = findTask(scenarios, uid ?? "");
        return await tryAgent(agent, scenario, task, {
          limits,
          user: actorFrom("user", flags, config, modelFactoryFor([name])),
        });
      } finally {
        await closeScenarios(scenarios);
      }
    }),
  );
  return (await Promise.all(tries)).flat();
}

async function examineServer(url: string, names: readonly string[], levels: number[] | undefined): Promise<Health> {
  const server = remoteEnvironment(url, names);
  const { scenarios } = await server.plan({ levels, limit: 1, skip_judged: true });
  await server.checkReady();
  return {
    status: "ok",
    code: "ok",
    message: `${url} is ready, with ${scenarios.map(({ name }) => name).join(", ")}.`,
  };
}

export async function doctor(names: readonly string[], flags: EvalFlags): Promise<void> {
  const config = readConfig(flags.config);
  const agentPrompts: AgentPrompts = new Map();
  const checks: DoctorCheck[] = [];
  const levels = flags.level ? [...flags.level] : config.eval?.levels;
  const url = flags.envUrl ?? config.eval?.env_url;
  const typed = url ? names : preferFolders(names);
  const given = names.length ? typed : config.scenarios;
  if (url) checks.push(...(await check("server", () => examineServer(url, given ?? [], levels))));
  for (const name of url ? [] : (given ?? builtinNames())) {
    checks.push(...(await check("scenario", () => examineScenario(name, flags, levels ?? [0], agentPrompts))));
  }
  // Prompts cost tokens, so only those of scenarios that were asked for are sent.
  const promptsToSend = given ? agentPrompts : new Map();
  const create = modelFactoryFor(given ?? []);
  const endpoints = [
    ...agentModels(flags, config).map((entry) =>
      checkEndpoint(
        "agent",
        () => create(entry),
        prependInstructions(promptsToSend, instructionsFor(flags, config, entry)?.text),
      ),
    ),
    checkPrograms(url ? undefined : (given ?? builtinNames())[0], flags, config, levels),
    ...(["user", "judge"] as const).map((role) => checkEndpoint(role, () => actorFrom(role, flags, config, create))),
  ];
  checks.unshift(...(await Promise.all(endpoints)).flat());

  const ok = checks.every(({ status }) => status !== "failed");
  if (!ok) process.exitCode = 1;
  const lines = checks.map(
    ({ status, part, message }) => `${status.padEnd(8)}${part.padEnd(10)}${plainLine(message)}\n`,
  );
  await writeOutput(STDOUT, flags.json ? jsonOutput({ ok, checks }) : lines.join(""));
}
