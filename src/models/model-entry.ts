import { createModel, type ModelOptions } from "./create-model.js";
import type { Model } from "./model.js";
import type { ModelConfig } from "./model-config.js";

/** What a benchmark's own config file can say of a model, and an entry of ours can't. Its URL is used as it is. */
export interface NativeModelSettings {
  readonly bearer?: ModelOptions["bearer"];
  /** Each tool's schema is sent with `additionalProperties: false`. */
  readonly forbidsExtraProperties: boolean;
}

/** A model of a config file, ours or a benchmark's. */
export type ModelEntry = ModelConfig & {
  readonly native?: NativeModelSettings | undefined;
  /** Only of a model that plays the agent. */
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
