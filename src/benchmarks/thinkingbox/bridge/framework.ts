import type { ModelMessage, ModelRequest } from "../../../models/index.js";
import { bridgeTarget, PythonBridge, type PythonInterpreter, pythonOf } from "../../../process/index.js";
import type { JsonObject } from "../../../world/index.js";

/** Sends one of the framework's prompts to a model, and returns the reply's text. */
export type AskModel = (request: ModelRequest) => Promise<string>;

/** A model request as the bridge sends it. */
interface ModelPrompt {
  readonly messages: readonly { readonly role: "system" | "user" | "assistant"; readonly text: string }[];
  readonly schema: JsonObject | null;
}

const QUIET_SERVER_ENV = {
  FASTMCP_LOG_LEVEL: "WARNING",
  FASTMCP_SHOW_SERVER_BANNER: "false",
  FASTMCP_CHECK_FOR_UPDATES: "off",
};

/** The installation's interpreter and its environment. `passedVariables` are copied from afterstate's own. */
export function frameworkPython(
  executable: string,
  data: string,
  passedVariables: readonly string[],
): PythonInterpreter {
  return pythonOf(executable, { ...QUIET_SERVER_ENV, THINKINGBOX_DATA: data }, passedVariables);
}

function requestOf({ messages, schema }: ModelPrompt): ModelRequest {
  return {
    messages: messages.map(
      ({ role, text }): ModelMessage => (role === "assistant" ? { role, text, calls: [] } : { role, text }),
    ),
    responseSchema: schema ? { name: "response_schema", schema } : undefined,
  };
}

/** Calls the installed framework. Its process holds no episode's state, so it can be restarted whenever it dies. */
export class Framework {
  readonly #bridge: PythonBridge;

  constructor(python: PythonInterpreter, timeoutMs?: number) {
    this.#bridge = new PythonBridge(bridgeTarget(python, ["thinkingbox"]), timeoutMs);
  }

  call<Result>(method: string, params: object, ask?: AskModel): Promise<Result> {
    return this.#bridge.call(method, params, ask && ((question) => ask(requestOf(question as unknown as ModelPrompt))));
  }

  close(): Promise<void> {
    return this.#bridge.close();
  }
}
