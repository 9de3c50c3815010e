import type { ComponentChildren } from "preact";
import { rowName } from "../../../report/text/labels.js";
import type { Effect } from "../../../world/effect.js";
import { stringifyJson } from "../../../world/exact-number.js";
import type { Json } from "../../../world/json.js";
import { isUnpaired, type RecordPair, rowOf, same, valueAt } from "../../record-pairs.js";
import { Badge } from "../shared/badge.js";
import { Fold } from "../shared/layout.js";

/** As JSON, so that `1` and `"1"` look as different as they are graded. */
function Value({ of }: { of: Json | undefined }) {
  if (of === undefined) return <Word>absent</Word>;
  // On one line, with a space after each comma and none inside the brackets.
  return <code>{stringifyJson(of, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ")}</code>;
}

function Word({ children }: { children: string }) {
  return <span class="word">{children}</span>;
}

function changed(effect: Effect | undefined, name: string): boolean {
  return effect?.kind === "updated" && !same(valueAt(effect.before, name), valueAt(effect.after, name));
}

/** Of an updated row, only the fields that changed. */
function touchedFields(effect: Effect): string[] {
  if (effect.kind !== "updated") return Object.keys(rowOf(effect));
  return Object.keys({ ...effect.before, ...effect.after }).filter((name) => changed(effect, name));
}

function Written({ effect, name }: { effect: Effect; name: string }) {
  if (effect.kind === "deleted")
    return (
      <del>
        <Value of={valueAt(effect.before, name)} />
      </del>
    );
  return (
    <>
      <Value of={valueAt(rowOf(effect), name)} />
      {effect.kind === "updated" && changed(effect, name) && (
        <span class="was">
          was <Value of={valueAt(effect.before, name)} />
        </span>
      )}
    </>
  );
}

/** A word about the whole record, or a cell for each field. */
type Side = string | ((name: string) => ComponentChildren);

function expectedSide({ status, kind, effect, wanted, marks }: RecordPair): Side {
  if (status === "ungraded") return "unknown";
  if (status === "extra" && marks.size === 0) {
    return effect && "before" in effect ? (name) => <Value of={valueAt(effect.before, name)} /> : "no such record";
  }
  if (kind === "deleted") return "deleted";
  return (name) => {
    const value = marks.has(name) ? marks.get(name)?.expected : valueAt(wanted, name);
    return value === undefined ? <Word>{wanted ? "not checked" : "accepted"}</Word> : <Value of={value} />;
  };
}

function actualSide({ status, kind, effect, wanted, marks }: RecordPair): Side {
  if (status === "missing") return kind === "deleted" ? (name) => <Value of={valueAt(wanted, name)} /> : `not ${kind}`;
  if (!effect) return marks.size > 0 ? (name) => <Value of={marks.get(name)?.actual} /> : kind;
  return status === "extra" && kind === "deleted" ? "deleted" : (name) => <Written effect={effect} name={name} />;
}

function PairTable({ pair }: { pair: RecordPair }) {
  const { status, effect, wanted, marks } = pair;
  const names = new Set([...(effect ? touchedFields(effect) : []), ...Object.keys(wanted ?? {}), ...marks.keys()]);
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
          <tr key={name} class={marks.has(name) ? "differs" : undefined}>
            <th scope="row">
              {marks.has(name) && (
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
                    <Word>{side}</Word>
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

const MAX_OPEN = 20;

/** The records left behind, beside those expected. */
export function Records({ pairs }: { pairs: readonly RecordPair[] }) {
  return (
    <div class="stack">
      {pairs.map((pair, at) => (
        <Fold
          key={at}
          class="record"
          open={at < (pair.status === "right" ? 3 : MAX_OPEN)}
          summary={
            <>
              <Badge status={pair.status} />
              <code class="grow">{rowName(pair.table, pair.key)}</code>
              <span class="note">{pair.status === "missing" ? `should be ${pair.kind}` : pair.kind}</span>
            </>
          }
        >
          <PairTable pair={pair} />
        </Fold>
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
              <Written effect={effect} name={name} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
