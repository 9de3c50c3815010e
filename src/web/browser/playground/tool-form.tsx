import { useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import type { WireTool } from "../../../protocol/replies.js";
import { stringifyJson } from "../../../world/exact-number.js";
import { isJsonObject, type JsonObject, ownValue } from "../../../world/json.js";
import { argumentsField, type FormInput, fillForm, inputValueOf, parseJsonInput } from "../../form-fields.js";
import { ActionButton, Collapsible, Problem, Select } from "../shared/layout.js";
import { JsonCode } from "../shared/text.js";
import { Fields } from "./fields.js";
import type { EpisodeControls } from "./use-episode.js";
import { useStored } from "./use-stored.js";

/**
 * The arguments entered so far for one tool: `json` while they are edited as JSON, and otherwise the form's input in
 * `typed`.
 */
interface FormState {
  readonly typed?: FormInput;
  readonly json?: string;
}

interface FormProps {
  readonly tool: WireTool;
  readonly controls: EpisodeControls;
  readonly state: FormState;
  readonly onChange: (state: FormState) => void;
}

function ArgumentsForm({ tool, controls, state: { typed, json }, onChange }: FormProps) {
  const [error, setError] = useState<string>();
  const form = argumentsField(tool.input_schema);
  const withArguments = (use: (args: JsonObject) => void): void => {
    try {
      const args = json === undefined ? inputValueOf(form, typed) : parseJsonInput("This", json.trim() || "{}");
      if (!isJsonObject(args)) throw new Error("The arguments must be a JSON object.");
      use(args);
      setError(undefined);
    } catch (failure) {
      setError(messageOf(failure));
    }
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    withArguments((args) => controls.act({ type: "call_tool", tool_name: tool.name, arguments: args }));
  };
  const switchInput = (): void =>
    withArguments((args) =>
      onChange(json === undefined ? { json: stringifyJson(args, 2) } : { typed: fillForm(form, args) }),
    );
  return (
    <form class="stack" onSubmit={submit}>
      <p class="note prose">{tool.description}</p>
      {json !== undefined && (
        <textarea
          rows={6}
          class="mono"
          aria-label="Arguments as JSON"
          value={json}
          onInput={(event) => onChange({ json: event.currentTarget.value })}
        />
      )}
      {json === undefined && form.parts.length > 0 && (
        <Fields field={form} input={typed} onChange={(changed) => onChange({ typed: changed })} enforce />
      )}
      {error && <Problem>{error}</Problem>}
      <div class="actions">
        <ActionButton primary busy={controls.busy}>
          Call
        </ActionButton>
        <button type="button" class="quiet" onClick={switchInput}>
          {json === undefined ? "Type JSON instead" : "Use the form"}
        </button>
      </div>
      <Collapsible summary="Schema">
        <JsonCode value={tool.input_schema} />
      </Collapsible>
    </form>
  );
}

/** Each tool's form keeps what was typed in it until the episode is over. */
export function ToolForm({ tools, controls }: { tools: readonly WireTool[]; controls: EpisodeControls }) {
  const [name, setName] = useStored("tool", "");
  const [forms, setForms] = useStored<Readonly<Record<string, FormState>>>("forms", {});
  const tool = tools.find((each) => each.name === name) ?? tools[0];
  if (!tool) return <p class="empty">This task has no tools.</p>;
  return (
    <div class="stack">
      <Select label="Tool" value={tool.name} options={tools.map((each) => each.name)} onChange={setName} />
      <ArgumentsForm
        key={tool.name}
        tool={tool}
        controls={controls}
        state={ownValue(forms, tool.name) ?? {}}
        onChange={(state) => setForms({ ...forms, [tool.name]: state })}
      />
    </div>
  );
}
