import { z } from "zod";

export const APIS = ["chat", "responses", "messages"] as const;

/** A wire format: Chat Completions, Responses, or Anthropic Messages. */
export type Api = (typeof APIS)[number];

/** `extra_body` can't set these fields: they carry the conversation, and the client decides when to stream. */
const RESERVED_FIELDS = ["model", "messages", "input", "tools", "stream"];

const perMillion = z.number().nonnegative();

const pricesSchema = z.strictObject({
  input: perMillion,
  output: perMillion,
  cached_input: perMillion.optional().describe("Default: the input price."),
  cache_write: perMillion.optional().describe("Default: the input price."),
});

/** One model as a config file gives it. A sampling value that is left out is not sent. */
export const modelConfigSchema = z.strictObject({
  model: z.string().min(1).describe("provider/name, split at the first slash."),
  label: z.string().min(1).optional().describe("The model's name in runs and reports. Default: provider/name."),
  base_url: z.string().min(1).optional().describe("Default: the provider's own."),
  api_key_env: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not a key")
    .optional()
    .describe("The variable that holds the key. Default: the provider's usual one."),
  api: z
    .enum(APIS)
    .optional()
    .describe(
      "The wire format. Default: messages for Claude's hosts, otherwise chat, or responses if chat is refused.",
    ),
  api_version: z.string().min(1).optional().describe("Azure's api-version, or the anthropic-version header."),
  temperature: z.number().min(0).optional(),
  top_p: z.number().min(0).max(1).optional(),
  top_k: z.int().optional(),
  seed: z.int().optional(),
  frequency_penalty: z.number().optional(),
  presence_penalty: z.number().optional(),
  max_tokens: z
    .int()
    .positive()
    .optional()
    .describe("Output tokens a reply. Default: unset; for messages, Claude's own maximum or else 8192."),
  reasoning_effort: z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional(),
  parallel_tool_calls: z.boolean().optional(),
  prompt_cache: z.boolean().optional().describe("Marks prompts for Anthropic's cache. Default: true for Claude."),
  coerce_arguments: z
    .boolean()
    .optional()
    .describe('Converts mistyped arguments, such as "2" for an integer, by the schema. Default: false.'),
  extra_body: z
    .record(z.string(), z.json())
    .refine((body) => !RESERVED_FIELDS.some((field) => field in body), `can't set ${RESERVED_FIELDS.join(", ")}`)
    .optional()
    .describe("Fields merged into every request."),
  headers: z
    .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string())
    .optional()
    .describe("Sent with every request and never recorded. A value may name a variable as $NAME."),
  tls: z
    .strictObject({ ca_file: z.string(), cert_file: z.string(), key_file: z.string() })
    .partial()
    .optional()
    .describe("PEM files: a private CA, and a client certificate with its key."),
  prices: pricesSchema.optional().describe("US dollars a million tokens. Default: the bundled price list."),
  priced_as: z.string().min(1).optional().describe("The name to look up in the price list, for a deployment or alias."),
  timeout: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe("Seconds for one request. Default: 600, or 3600 if it is streamed."),
  retries: z.int().min(0).max(100).optional().describe("Default: 4, and twice as many for rate limits."),
  max_retry_wait: z.number().min(0).max(86_400).optional().describe("Most seconds between attempts. Default: 30."),
});

export type ModelConfig = z.infer<typeof modelConfigSchema>;
export type Prices = z.infer<typeof pricesSchema>;
