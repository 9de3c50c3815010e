import { useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import type { WireTool } from "../../../protocol/replies.js";
import { isJsonObject } from "../../../world/json.js";
import { type FormField, formArguments, formFields, parseTyped, shown } from "../../form-fields.js";
import { Fold, Problem, Select } from "../parts/layout.js";
import { JsonCode } from "../parts/text.js";
import type { Play } from "./use-episode.js";

/** Keeps an argument called `action` or `elements` from hiding the form's own property of that name. */
const inputName = (name: string): string => `argument ${name}`;

function Argument({ field, id }: { field: FormField; id: string }) {
  const { name, required, description, example, control, choices, schema } = field;
  const shared = { id, name: inputName(name), required, "aria-describedby": `${id}-note` };
  return (
    <div class="field">
      <label for={id}>
        <code>{name}</code> {!required && <small>optional</small>}
      </label>
      {control === "choice" && (
        <select {...shared}>
          <option value="" />
          {choices.map((choice, at) => (
            <option key={at} value={at}>
              {shown(choice)}
            </option>
          ))}
        </select>
      )}
      {control === "json" && (
        <textarea {...shared} rows={3} class="mono" placeholder={example || `JSON: ${schema.type ?? "any value"}`} />
      )}
      {control === "number" && <input {...shared} type="number" step="any" placeholder={example} />}
      {control === "text" && <input {...shared} type="text" autocomplete="off" placeholder={example} />}
      <small id={`${id}-note`}>{description}</small>
    </div>
  );
}

function ArgumentsForm({ tool, play }: { tool: WireTool; play: Play }) {
  const [raw, setRaw] = useState(false);
  const [error, setError] = useState<string>();
  const fields = formFields(tool.input_schema);
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    try {
      const args = raw
        ? parseTyped("This", `${form.get("raw")}`)
        : formArguments(fields, (name) => `${form.get(inputName(name))}`);
      if (!isJsonObject(args)) throw new Error("The arguments must be a JSON object.");
      setError(undefined);
      void play.act({ type: "call_tool", tool_name: tool.name, arguments: args });
    } catch (failure) {
      setError(messageOf(failure));
    }
  };
  return (
    <form class="stack" onSubmit={submit}>
      <p class="note prose">{tool.description}</p>
      {raw && <textarea name="raw" rows={5} class="mono" aria-label="Arguments as JSON" defaultValue="{}" />}
      {!raw && fields.length > 0 && (
        <div class="arguments">
          {fields.map((field, at) => (
            <Argument key={field.name} field={field} id={`argument-${at}`} />
          ))}
        </div>
      )}
      {error && <Problem>{error}</Problem>}
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={play.busy}>
          Call
        </button>
        <button type="button" class="quiet" onClick={() => setRaw(!raw)}>
          {raw ? "Use the form" : "Type JSON instead"}
        </button>
      </div>
      <Fold summary="Schema">
        <JsonCode value={tool.input_schema} />
      </Fold>
    </form>
  );
}

export function ToolForm({ tools, play }: { tools: readonly WireTool[]; play: Play }) {
  const [name, setName] = useState("");
  const tool = tools.find((each) => each.name === name) ?? tools[0];
  if (!tool) return <p class="empty">This task has no tools.</p>;
  return (
    <div class="stack">
      <Select label="Tool" value={tool.name} options={tools.map((each) => each.name)} onChange={setName} />
      <ArgumentsForm key={tool.name} tool={tool} play={play} />
    </div>
  );
}
