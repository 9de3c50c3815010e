import { z } from "zod";
import { parseAt, type YamlFile } from "../../../files/index.js";
import { isJsonObject, objectOf } from "../../../world/index.js";
import type { NativeConfig } from "../../benchmark.js";
import { flag, judgeType } from "./loose-schemas.js";
import { nativeModelSchema } from "./models.js";

const proxySchema = z.object({ always_json_output: flag.optional(), geteffects_proxy_info: flag.optional() });

// Like the framework, this ignores unknown keys.
const nativeSchema = z.object({
  mcp_proxy: z.preprocess(objectOf, proxySchema).optional(),
  orchestrator: z.object({ agent_model: nativeModelSchema }).nullish(),
  agent_model: nativeModelSchema.nullish(),
  user_model: nativeModelSchema.nullish(),
  judge_model: nativeModelSchema.nullish(),
  judge_type: judgeType.optional(),
  user_can_end_conversation: flag.optional(),
});

/** The keys that identify a ThinkingBox config file, since afterstate's own has none of them. */
const DISTINCTIVE_KEYS = ["mcp_proxy", "orchestrator", "judge_model", "user_model"];

/** Translates a ThinkingBox config file into models and settings. Returns undefined for any other file. */
export function nativeConfigOf(yaml: YamlFile): NativeConfig | undefined {
  const { value } = yaml;
  if (
    !isJsonObject(value) ||
    !DISTINCTIVE_KEYS.some((key) => (key === "mcp_proxy" ? key in value : isJsonObject(value[key])))
  )
    return undefined;
  const { mcp_proxy, orchestrator, agent_model, user_model, judge_model, ...settings } = parseAt(
    yaml,
    [],
    nativeSchema,
    value,
  );
  const agent = orchestrator?.agent_model ?? agent_model;
  return {
    models: agent ? [agent] : undefined,
    user: user_model ?? undefined,
    judge: judge_model ?? undefined,
    settings: { ...settings, ...mcp_proxy },
  };
}
