// Translates a model's section of a ThinkingBox config into a `ModelEntry` that sends the same requests.
import { z } from "zod";
import type { ModelConfig, ModelEntry } from "../../../models/index.js";
import { bearerOf, credentialSchema } from "./credentials.js";
import { flag, number, path, text } from "./loose-schemas.js";

const commonFields = {
  deployment: text,
  credential: credentialSchema.nullish(),
  client_certificate: path.nullish(),
  trust_ca_path: path.nullish(),
  headers: z.record(z.string(), text).nullish(),
  timeout: number.default(60),
  max_retries_server_error: number.default(5),
  max_completion_tokens: number.default(4096),
  parallel_tool_calls: flag.default(false),
};
const url = z.url({ protocol: /^https?$/ });
const openAiFields = {
  ...commonFields,
  account_name: z
    .string()
    .regex(/^[a-z\d-]+$/i, "Give the name of your Azure OpenAI resource.")
    .nullish(),
  endpoint_url: url.nullish(),
  api_version: text.default("2024-10-21"),
  temperature: number.default(1),
  is_reasoning: flag.default(false),
  reasoning_effort: text.nullish(),
};
const object = z.record(z.string(), z.json()).nullish();

const sectionSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("aoai"),
    ...openAiFields,
    seed: number.nullish(),
    disabled_params: z.array(z.string()).default([]),
  }),
  z.object({
    type: z.literal("aoai_responses"),
    ...openAiFields,
    reasoning_source: z.enum(["none", "summary", "content"]).default("summary"),
  }),
  z.object({
    type: z.literal("anthropic"),
    ...commonFields,
    endpoint_url: url,
    temperature: number.nullish(),
    top_k: number.nullish(),
    top_p: number.nullish(),
    stop_sequences: z.array(z.string()).nullish(),
    thinking: object,
    output_config: object,
  }),
]);
type ModelSection = z.output<typeof sectionSchema>;

function addressOf(section: ModelSection): Pick<ModelConfig, "model" | "api" | "base_url"> {
  const { deployment, endpoint_url } = section;
  if (section.type === "anthropic")
    return { model: `anthropic/${deployment}`, api: "messages", base_url: section.endpoint_url };
  const api = section.type === "aoai" ? "chat" : "responses";
  if (endpoint_url) {
    const provider = new URL(endpoint_url).host === "api.openai.com" ? "openai" : "local";
    return { model: `${provider}/${deployment}`, api, base_url: endpoint_url };
  }
  const route = api === "chat" ? `deployments/${deployment}/chat/completions` : "responses";
  const base_url = `https://${section.account_name}.openai.azure.com/openai/${route}?api-version=${section.api_version}`;
  return { model: `azure/${deployment}`, api, base_url };
}

/** The fields that the framework sends, with its defaults, since scores are comparable only under the same sampling. */
function bodyOf(section: ModelSection): Record<string, unknown> {
  const { temperature, max_completion_tokens: maxTokens } = section;
  if (section.type === "anthropic") {
    const { top_k, top_p, stop_sequences, thinking, output_config } = section;
    const cache_control = { type: "ephemeral" };
    return { max_tokens: maxTokens, temperature, top_k, top_p, stop_sequences, thinking, output_config, cache_control };
  }
  const effort = (section.is_reasoning && section.reasoning_effort) || undefined;
  if (section.type === "aoai")
    return { temperature, max_completion_tokens: maxTokens, seed: section.seed, reasoning_effort: effort };
  const summary = section.is_reasoning && section.reasoning_source === "summary" && { summary: "detailed" };
  const reasoning = effort || summary ? { ...(effort && { effort }), ...summary } : undefined;
  return { temperature, max_output_tokens: maxTokens, reasoning };
}

function entryOf(section: ModelSection): ModelEntry {
  const disabled = section.type === "aoai" ? section.disabled_params : [];
  const body = Object.entries(bodyOf(section)).filter(
    ([key, value]) => (value ?? null) !== null && !disabled.includes(key),
  );
  const certificate = section.client_certificate && {
    cert_file: section.client_certificate,
    key_file: section.client_certificate,
  };
  const authority = section.trust_ca_path && { ca_file: section.trust_ca_path };
  return {
    ...addressOf(section),
    extra_body: Object.fromEntries(body) as ModelConfig["extra_body"],
    parallel_tool_calls: disabled.includes("parallel_tool_calls") ? undefined : section.parallel_tool_calls,
    headers: section.headers ?? undefined,
    tls: certificate || authority ? { ...certificate, ...authority } : undefined,
    timeout: section.timeout,
    retries: section.max_retries_server_error,
    native: {
      bearer: section.credential ? bearerOf(section.credential) : undefined,
      forbidsExtraProperties: section.type !== "anthropic",
    },
  };
}

/** Accepts three of the framework's model types. The fourth, `custom`, names a Python class and is not supported. */
export const nativeModelSchema = z
  .preprocess((given) => (typeof given === "object" ? { type: "aoai", ...given } : given), sectionSchema)
  .refine(
    (section) => section.endpoint_url || ("account_name" in section && section.account_name),
    "Give endpoint_url or account_name.",
  )
  .transform(entryOf);
