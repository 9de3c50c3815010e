import type { ModelMessage, ModelRequest } from "../../../models/index.js";
import { bridgeTarget, type Python, PythonBridge, pythonOf } from "../../../process/index.js";
import type { JsonObject } from "../../../world/index.js";

/** Puts one of the framework's prompts to a model. */
export type Ask = (request: ModelRequest) => Promise<string>;

interface Question {
  readonly messages: readonly { readonly role: "system" | "user" | "assistant"; readonly text: string }[];
  readonly schema: JsonObject | null;
}

const QUIET_SERVERS = {
  FASTMCP_LOG_LEVEL: "WARNING",
  FASTMCP_SHOW_SERVER_BANNER: "false",
  FASTMCP_CHECK_FOR_UPDATES: "off",
};

/** The installation's interpreter. `named` are further variables to pass on. */
export function frameworkPython(executable: string, data: string, named: readonly string[]): Python {
  return pythonOf(executable, { ...QUIET_SERVERS, THINKINGBOX_DATA: data }, named);
}

function requestOf({ messages, schema }: Question): ModelRequest {
  return {
    messages: messages.map(
      ({ role, text }): ModelMessage => (role === "assistant" ? { role, text, calls: [] } : { role, text }),
    ),
    responseSchema: schema ? { name: "response_schema", schema } : undefined,
  };
}

/** The installed framework, in a process that holds no episode's state and so can be replaced whenever it dies. */
export class Framework {
  readonly #bridge: PythonBridge;

  constructor(python: Python, timeoutMs?: number) {
    this.#bridge = new PythonBridge(bridgeTarget(python, ["thinkingbox"]), timeoutMs);
  }

  call<Result>(method: string, params: object, ask?: Ask): Promise<Result> {
    return this.#bridge.call(method, params, ask && ((question) => ask(requestOf(question as unknown as Question))));
  }

  close(): Promise<void> {
    return this.#bridge.close();
  }
}
