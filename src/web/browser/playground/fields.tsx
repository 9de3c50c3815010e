import { useId, useRef } from "preact/hooks";
import { ownValue } from "../../../world/json.js";
import { type FormField, isBlank, shown, type Typed, typedItems, typedParts } from "../../form-fields.js";

interface FieldProps {
  readonly field: FormField;
  readonly typed: Typed | undefined;
  readonly onChange: (typed: Typed) => void;
  /** False inside an optional part that is still empty, whose own fields may then stay empty too. */
  readonly insists: boolean;
}

function Name({ field: { name, required } }: { field: FormField }) {
  return (
    <>
      <code>{name}</code> {!required && <small>optional</small>}
    </>
  );
}

function Input({ field, typed, onChange, insists }: FieldProps) {
  const { required, description, example, control, choices, schema } = field;
  const id = useId();
  const shared = {
    id,
    required: required && insists,
    value: typeof typed === "string" ? typed : "",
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
      {description && <small id={`${id}-note`}>{description}</small>}
    </div>
  );
}

function Items({ field, typed, onChange }: FieldProps) {
  const items = typedItems(field, typed);
  const add = useRef<HTMLButtonElement>(null);
  const remove = (at: number): void => {
    // The pressed button may be about to go.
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
              typed={item}
              onChange={(changed) => onChange(items.with(at, changed))}
              insists={!isBlank(item)}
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
export function Fields({ field, typed, onChange, insists }: FieldProps) {
  const filled = typedParts(typed);
  return (
    <div class="arguments">
      {field.parts.map((part) => (
        <Field
          key={part.name}
          field={part}
          typed={ownValue(filled, part.name)}
          onChange={(changed) => onChange({ ...filled, [part.name]: changed })}
          insists={(insists && field.required) || !isBlank(filled)}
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
