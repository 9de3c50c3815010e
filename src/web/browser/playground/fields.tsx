import { useId, useRef } from "preact/hooks";
import { ownValue } from "../../../world/json.js";
import { displayText, type FormField, type FormInput, inputItems, inputParts, isBlank } from "../../form-fields.js";

interface FieldProps {
  readonly field: FormField;
  readonly input: FormInput | undefined;
  readonly onChange: (input: FormInput) => void;
  /**
   * Whether the browser enforces `required`. False inside an optional part that is still empty, whose fields may then
   * stay empty too.
   */
  readonly enforce: boolean;
}

function Name({ field: { name, required } }: { field: FormField }) {
  return (
    <>
      <code>{name}</code> {!required && <small>optional</small>}
    </>
  );
}

function Input({ field, input, onChange, enforce }: FieldProps) {
  const { required, description, example, control, choices, schema } = field;
  const id = useId();
  const shared = {
    id,
    required: required && enforce,
    value: typeof input === "string" ? input : "",
    "aria-describedby": `${id}-note`,
    onInput: (event: Event) => onChange((event.currentTarget as HTMLInputElement).value),
  };
  return (
    <div class="field">
      <label for={id}>
        <Name field={field} />
      </label>
      {control === "choice" && (
        <select {...shared}>
          <option value="" />
          {choices.map((choice, at) => (
            <option key={at} value={at}>
              {displayText(choice)}
            </option>
          ))}
        </select>
      )}
      {control === "json" && (
        <textarea {...shared} rows={3} class="mono" placeholder={example || `JSON: ${schema.type ?? "any value"}`} />
      )}
      {control === "number" && <input {...shared} type="number" step="any" placeholder={example} />}
      {control === "text" && <input {...shared} type="text" autocomplete="off" placeholder={example} />}
      {description && <small id={`${id}-note`}>{description}</small>}
    </div>
  );
}

function Items({ field, input, onChange }: FieldProps) {
  const items = inputItems(field, input);
  const add = useRef<HTMLButtonElement>(null);
  const remove = (at: number): void => {
    // The pressed button may be about to disappear, so move the focus first.
    add.current?.focus();
    onChange(items.toSpliced(at, 1));
  };
  return (
    <>
      {items.map((item, at) => {
        const name = `${field.name} ${at + 1}`;
        return (
          <div key={at} class="item">
            <Field
              field={{ ...(field.parts[0] as FormField), name }}
              input={item}
              onChange={(changed) => onChange(items.with(at, changed))}
              enforce={!isBlank(item)}
            />
            <button type="button" class="quiet" aria-label={`Remove ${name}`} onClick={() => remove(at)}>
              Remove
            </button>
          </div>
        );
      })}
      <button type="button" class="quiet" ref={add} onClick={() => onChange([...items, ""])}>
        Add to {field.name}
      </button>
    </>
  );
}

/** The fields of a group. */
export function Fields({ field, input, onChange, enforce }: FieldProps) {
  const filled = inputParts(input);
  return (
    <div class="arguments">
      {field.parts.map((part) => (
        <Field
          key={part.name}
          field={part}
          input={ownValue(filled, part.name)}
          onChange={(changed) => onChange({ ...filled, [part.name]: changed })}
          enforce={(enforce && field.required) || !isBlank(filled)}
        />
      ))}
    </div>
  );
}

function Field(props: FieldProps) {
  const { field } = props;
  if (field.control !== "list" && field.control !== "group") return <Input {...props} />;
  return (
    <fieldset class="parts stack">
      <legend>
        <Name field={field} />
      </legend>
      {field.description && <small>{field.description}</small>}
      {field.control === "list" ? <Items {...props} /> : <Fields {...props} />}
    </fieldset>
  );
}
