import type { ComponentChildren } from "preact";
import { rowName } from "../../../report/text/labels.js";
import type { Effect } from "../../../world/effect.js";
import { stringifyJson } from "../../../world/exact-number.js";
import type { Json } from "../../../world/json.js";
import { isUnpaired, type RecordPair, rowOf, same, valueAt } from "../../record-pairs.js";
import { Badge } from "../shared/badge.js";
import { Collapsible } from "../shared/layout.js";

/** Shows a value as JSON, so that `1` and `"1"` look different, as they are in grading. */
function Value({ of }: { of: Json | undefined }) {
  if (of === undefined) return <Remark>absent</Remark>;
  // On one line, with a space after each comma and none inside the brackets.
  return <code>{stringifyJson(of, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ")}</code>;
}

function Remark({ children }: { children: string }) {
  return <span class="word">{children}</span>;
}

function fieldChanged(effect: Effect | undefined, name: string): boolean {
  return effect?.kind === "updated" && !same(valueAt(effect.before, name), valueAt(effect.after, name));
}

/** The fields to show for an effect: those that changed in an updated row, and otherwise all. */
function touchedFields(effect: Effect): string[] {
  if (effect.kind !== "updated") return Object.keys(rowOf(effect));
  return Object.keys({ ...effect.before, ...effect.after }).filter((name) => fieldChanged(effect, name));
}

function WrittenValue({ effect, name }: { effect: Effect; name: string }) {
  if (effect.kind === "deleted")
    return (
      <del>
        <Value of={valueAt(effect.before, name)} />
      </del>
    );
  return (
    <>
      <Value of={valueAt(rowOf(effect), name)} />
      {effect.kind === "updated" && fieldChanged(effect, name) && (
        <span class="was">
          was <Value of={valueAt(effect.before, name)} />
        </span>
      )}
    </>
  );
}

/** One column of a record's table: a remark about the whole record, or a function that gives each field's cell. */
type Side = string | ((name: string) => ComponentChildren);

function expectedSide({ status, kind, effect, entry, mismatches }: RecordPair): Side {
  if (status === "ungraded") return "unknown";
  if (status === "extra" && mismatches.size === 0) {
    return effect && "before" in effect ? (name) => <Value of={valueAt(effect.before, name)} /> : "no such record";
  }
  if (kind === "deleted") return "deleted";
  return (name) => {
    const value = mismatches.has(name) ? mismatches.get(name)?.expected : valueAt(entry, name);
    return value === undefined ? <Remark>{entry ? "not checked" : "accepted"}</Remark> : <Value of={value} />;
  };
}

function actualSide({ status, kind, effect, entry, mismatches }: RecordPair): Side {
  if (status === "missing") return kind === "deleted" ? (name) => <Value of={valueAt(entry, name)} /> : `not ${kind}`;
  if (!effect) return mismatches.size > 0 ? (name) => <Value of={mismatches.get(name)?.actual} /> : kind;
  return status === "extra" && kind === "deleted" ? "deleted" : (name) => <WrittenValue effect={effect} name={name} />;
}

function PairTable({ pair }: { pair: RecordPair }) {
  const { status, effect, entry, mismatches } = pair;
  const names = new Set([...(effect ? touchedFields(effect) : []), ...Object.keys(entry ?? {}), ...mismatches.keys()]);
  const sides = Object.entries({ expected: expectedSide(pair), actual: actualSide(pair) });
  return (
    <table class={isUnpaired(pair) ? `diff ${status}` : "diff"}>
      <thead>
        <tr>
          <th scope="col" class="field-name">
            Field
          </th>
          <th scope="col">Expected</th>
          <th scope="col">Left behind</th>
        </tr>
      </thead>
      <tbody>
        {[...names].map((name, at) => (
          <tr key={name} class={mismatches.has(name) ? "differs" : undefined}>
            <th scope="row">
              {mismatches.has(name) && (
                <span class="sign" role="img" aria-label="differs">
                  ≠
                </span>
              )}
              {name}
            </th>
            {sides.map(([column, side]) =>
              typeof side === "function" ? (
                <td key={column} class={column}>
                  {side(name)}
                </td>
              ) : (
                at === 0 && (
                  <td key={column} class={`${column} whole`} rowSpan={names.size}>
                    <Remark>{side}</Remark>
                  </td>
                )
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const MAX_OPEN_RECORDS = 20;

/** The records left behind, beside those expected. */
export function Records({ pairs }: { pairs: readonly RecordPair[] }) {
  return (
    <div class="stack">
      {pairs.map((pair, at) => (
        <Collapsible
          key={at}
          class="record"
          open={at < (pair.status === "right" ? 3 : MAX_OPEN_RECORDS)}
          summary={
            <>
              <Badge status={pair.status} />
              <code class="grow">{rowName(pair.table, pair.key)}</code>
              <span class="note">{pair.status === "missing" ? `should be ${pair.kind}` : pair.kind}</span>
            </>
          }
        >
          <PairTable pair={pair} />
        </Collapsible>
      ))}
    </div>
  );
}

/** What one call did to one row. */
export function EffectCard({ effect }: { effect: Effect }) {
  return (
    <table class="effect">
      <caption>
        {effect.kind} <code>{rowName(effect.table, effect.key)}</code>
      </caption>
      <tbody>
        {touchedFields(effect).map((name) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>
              <WrittenValue effect={effect} name={name} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
