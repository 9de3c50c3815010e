import { createModel, type ModelOptions } from "./create-model.js";
import type { Model } from "./model.js";
import type { ModelConfig } from "./model-config.js";

/** Settings that only a benchmark's own config file can give a model. Such a model's URL is used unchanged. */
export interface NativeModelSettings {
  readonly bearer?: ModelOptions["bearer"];
  /** Each tool's schema is sent with `additionalProperties: false`. */
  readonly forbidsExtraProperties: boolean;
}

/** A model as a config file gives it, whether the file is afterstate's or a benchmark's. */
export type ModelEntry = ModelConfig & {
  readonly native?: NativeModelSettings | undefined;
  /** Applies only to a model that plays the agent. */
  readonly instructions_file?: string | undefined;
};

/** `createModel`, for an entry from either kind of config file. */
export function createEntryModel({ native, ...config }: ModelEntry, options: ModelOptions): Model {
  if (!native) return createModel(config, options);
  const model = createModel(config, { ...options, exactUrl: true, keyless: !native.bearer, bearer: native.bearer });
  if (!native.forbidsExtraProperties) return model;
  return {
    ...model,
    complete(request) {
      const tools = request.tools?.map((tool) => ({
        ...tool,
        inputSchema: { ...tool.inputSchema, additionalProperties: false },
      }));
      return model.complete({ ...request, tools });
    },
  };
}
