// Reads the results that `tau2 run` saves. Only what an import needs is checked, so older files open too.
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { InputError, messageOf, schemaProblemSummary } from "../../../errors/index.js";
import { readText, withReadErrors } from "../../../files/index.js";
import { MAX_REPETITIONS } from "../../../runs/index.js";
import {
  deeperThan,
  isJsonObject,
  type Json,
  type JsonObject,
  noteNumberTypes,
  objectOf,
  parseJson,
  parseWithRounding,
} from "../../../world/index.js";

/** Node's strings can't be much longer. */
const MAX_FILE_BYTES = 500 * 2 ** 20;
/** Arguments that nest deeper could not be saved in a run. */
const MAX_DEPTH = 128;

const object = z.custom<JsonObject>(isJsonObject, "Expected an object.");
const optionalNumber = z.number().nullish();
const call = z.object({ id: z.string().default(""), name: z.string(), arguments: object });

const message = z.discriminatedUnion("role", [
  z.object({
    role: z.enum(["assistant", "user", "system"]),
    content: z.string().nullish(),
    tool_calls: z.array(call).nullish(),
    usage: z.object({ prompt_tokens: optionalNumber, completion_tokens: optionalNumber }).nullish(),
  }),
  z.object({ role: z.literal("tool"), content: z.string().nullish(), error: z.boolean().default(false) }),
]);

const rewardInfo = z.looseObject({
  reward: z.number(),
  reward_breakdown: z.record(z.string(), z.number()).nullish(),
  nl_assertions: z.array(z.looseObject({ nl_assertion: z.string(), met: z.boolean() })).nullish(),
});

const usageTotals = z.object({
  requests: z.int().min(0),
  input_tokens: optionalNumber,
  cached_input_tokens: optionalNumber,
  output_tokens: optionalNumber,
  reasoning_tokens: optionalNumber,
  cost_usd: optionalNumber,
});

const simulation = z.object({
  id: z.string(),
  task_id: z.string(),
  trial: z
    .int()
    .min(0)
    .max(MAX_REPETITIONS - 1)
    .nullish(),
  mode: z.literal("half_duplex", "Only text simulations can be imported.").optional(),
  duration: optionalNumber,
  termination_reason: z.string(),
  agent_cost: optionalNumber,
  user_cost: optionalNumber,
  reward_info: rewardInfo.nullish(),
  messages: z.array(message).nullish(),
  info: z
    .object({
      error: z.unknown().optional(),
      afterstate_usage: z.object({ agent: usageTotals, user: usageTotals, judge: usageTotals }).optional(),
    })
    .nullish(),
});

const participant = z.object({ implementation: z.string(), llm: z.string().nullish(), llm_args: object.nullish() });

const resultsSchema = z.object({
  info: z.object({
    git_commit: z.string().optional(),
    num_trials: z.int().min(1).max(MAX_REPETITIONS),
    max_steps: z.int(),
    max_errors: z.int(),
    agent_info: participant,
    user_info: participant,
    environment_info: z.object({ domain_name: z.string(), policy: z.string() }),
    retrieval_config: z.string().nullish(),
  }),
  tasks: z.array(
    z.object({
      id: z.string(),
      evaluation_criteria: z.object({ actions: z.array(call.omit({ id: true })).nullish() }).nullish(),
    }),
  ),
  simulations: z.array(simulation).min(1, "There is none to import."),
});

export type ResultsFile = z.output<typeof resultsSchema> & { readonly file: string };
export type Simulation = z.output<typeof simulation>;
export type Participant = z.output<typeof participant>;

function readJson(file: string): Json {
  if (withReadErrors(file, (path) => statSync(path).size) > MAX_FILE_BYTES) {
    throw new InputError("bad_results", "This is over 500 MB. Save it as a folder, with `tau2 convert-results`.", {
      file,
    });
  }
  const text = readText(file);
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new InputError("bad_results", `This is not JSON: ${messageOf(error)}`, { file });
  }
  if (deeperThan(value, MAX_DEPTH)) throw new InputError("bad_results", "This nests too deeply.", { file });
  return noteNumberTypes(value, text);
}

/** `path` is a results file, or a folder with `results.json` and a file for each simulation in `simulations/`. */
export function readResults(path: string): ResultsFile {
  const file = withReadErrors(path, (given) => statSync(given).isDirectory()) ? join(path, "results.json") : path;
  const folder = join(dirname(file), "simulations");
  let value = readJson(file);
  if (isJsonObject(value) && value.simulations === undefined && existsSync(folder)) {
    const names = withReadErrors(folder, (given) => readdirSync(given)).filter((name) => name.endsWith(".json"));
    value = { ...value, simulations: names.sort().map((name) => readJson(join(folder, name))) };
  }
  if (!isJsonObject(objectOf(value).info)) {
    throw new InputError("bad_results", 'This is not a results file of `tau2 run`: it has no "info".', { file });
  }
  const parsed = parseWithRounding(resultsSchema, value);
  if (!parsed.success) throw new InputError("bad_results", schemaProblemSummary(resultsSchema, value), { file });
  if (parsed.data.info.user_info.implementation === "dummy_user") {
    throw new InputError("bad_results", "This run had no user (solo mode), which afterstate can't replay.", { file });
  }
  return { ...parsed.data, file };
}
