import { cacheFile, contentHash, sha256 } from "../../files/index.js";
import { packagePath } from "../../package/index.js";
import type { PythonBridge } from "../../process/index.js";
import { DEFAULT_TURN_POLICY, type Scenario, type TurnPolicy } from "../../scenario/index.js";
import { gradeTask } from "./grade.js";
import { createBridge, type Domain, dataFolderOf, dataHashes, inspectInstallation } from "./installation.js";
import { openTask } from "./open-task.js";
import { partialDomains, provenanceOf } from "./provenance.js";
import { TAU2, TAU2_DEFAULTS, type Tau2Options } from "./settings.js";
import { catalogOf, loadTasks, type Tau2Task } from "./tasks.js";

/** The turn-taking rules of the benchmark's orchestrator. */
function turnPolicyOf(maxSteps: number, maxErrors: number, enforceProtocol: boolean): TurnPolicy {
  return {
    ...DEFAULT_TURN_POLICY,
    agentEnds: "never",
    userStop: "ends",
    textWithCalls: enforceProtocol ? "ends" : "kept",
    emptyMessage: "ends",
    arguments: "verbatim",
    requests: "litellm",
    noUserReason: "no_user_llm",
    maxSteps,
    maxErrors,
  };
}

async function buildScenario(
  bridge: PythonBridge,
  options: Tau2Options,
  { data, python, retrieval }: { data: string; python: string; retrieval: string },
): Promise<Scenario<Tau2Task>> {
  const { maxSteps = TAU2_DEFAULTS.maxSteps, maxErrors = TAU2_DEFAULTS.maxErrors, enforceProtocol = false } = options;
  const names = [...new Set(options.domains?.length ? options.domains : TAU2_DEFAULTS.domains)];
  const installation = await inspectInstallation(bridge, python, names);
  const { domains, greeting } = installation;
  const sources = { data: dataHashes(data), code: contentHash(installation.folder) };
  const bridgeHash = contentHash(packagePath("bridge"));
  const tasks: Tau2Task[] = [];
  for (const domain of domains) {
    const file = cacheFile(TAU2, [sources, bridgeHash, retrieval, domain.name], options.cacheFolder);
    tasks.push(...(await loadTasks(bridge, domain, maxSteps, file)));
  }
  const [first] = domains as [Domain];

  return {
    name: TAU2,
    version: installation.version ?? "custom",
    description: `${tasks.length} tasks of tau2-bench (${names.join(", ")}), graded by its own evaluator.`,
    hash: sha256(JSON.stringify([sources, names, retrieval, maxSteps, maxErrors, enforceProtocol])),
    instructions: first.prompt,
    rules: {
      turns: turnPolicyOf(maxSteps, maxErrors, enforceProtocol),
      contextOverflow: "system_error",
      closingLine: false,
      evaluationOnly: false,
      needsUserModel: true,
    },
    provenance: provenanceOf({
      data: sources.data,
      framework: { version: installation.version, sha256: sources.code, python: installation.python },
      domains: names,
      retrieval,
      max_steps: maxSteps,
      max_errors: maxErrors,
      enforce_protocol: enforceProtocol,
    }),
    departures: (chosen) => partialDomains(tasks, chosen),
    // All episodes share one process.
    usesProcesses: false,
    catalog: catalogOf(tasks),
    listTools: async () => first.tools,
    open: (task, given) => openTask(task, given, bridge, greeting),
    grade: (task, input, actors) => gradeTask(task, input, actors, bridge),
    async solve({ actions, mustSay }, _agent, sides) {
      for (const { requestor, name, arguments: args } of actions) {
        await sides.call(requestor === "user" ? "user" : "agent", name, args);
      }
      return mustSay.length > 0 ? `Done. For your records: ${mustSay.join("; ")}.` : undefined;
    },
    async probe() {
      await inspectInstallation(bridge, python, names);
    },
    close: () => bridge.close(),
  };
}

/** Opens tau2-bench as a scenario that uses the installed tools, user and evaluator. The caller closes it. */
export async function openTau2(options: Tau2Options): Promise<Scenario<Tau2Task>> {
  const { python = "python3", retrieval = TAU2_DEFAULTS.retrieval } = options;
  const data = dataFolderOf(options.data);
  const bridge = createBridge(python, data, retrieval);
  try {
    return await buildScenario(bridge, options, { data, python, retrieval });
  } catch (error) {
    await bridge.close();
    throw error;
  }
}
