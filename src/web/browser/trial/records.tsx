import { rowName } from "../../../report/labels.js";
import type { Effect } from "../../../world/effect.js";
import type { Json } from "../../../world/json.js";
import { type RecordPair, rowOf, same, valueAt } from "../../record-pairs.js";
import { Badge } from "../parts/badge.js";
import { Fold } from "../parts/layout.js";

/** As JSON, so that `1` and `"1"` look as different as they are graded. */
function Value({ of }: { of: Json | undefined }) {
  return of === undefined ? <Word>absent</Word> : <code>{JSON.stringify(of, null, 1).replace(/\n */g, " ")}</code>;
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

function Expected({ pair: { status, kind, wanted, marks }, name }: { pair: RecordPair; name: string }) {
  const finding = marks.get(name);
  if (finding?.kind === "extra") return <Word>no change</Word>;
  if (finding) return <Value of={finding.expected} />;
  if (valueAt(wanted, name) !== undefined) return <Value of={valueAt(wanted, name)} />;
  if (status === "extra")
    return <Word>{kind === "created" ? "no such record" : kind === "updated" ? "no change" : "kept"}</Word>;
  if (status === "ungraded") return <Word>–</Word>;
  return <Word>{kind === "deleted" ? "deleted" : wanted ? "not checked" : "accepted"}</Word>;
}

const UNDONE = { created: "not created", updated: "not updated", deleted: "not deleted" };

function PairTable({ pair }: { pair: RecordPair }) {
  const { status, kind, effect, wanted, marks } = pair;
  const names = new Set([...(effect ? touchedFields(effect) : []), ...Object.keys(wanted ?? {}), ...marks.keys()]);
  const oneSided = status === "missing" || status === "extra";
  const actual = (name: string) => {
    if (effect) return <Written effect={effect} name={name} />;
    return marks.has(name) ? <Value of={marks.get(name)?.actual} /> : <Word>{UNDONE[kind]}</Word>;
  };
  return (
    <table class={`diff ${status}`}>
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
        {[...names].map((name, at) => {
          const rowSpan = oneSided ? names.size : 1;
          return (
            <tr key={name} class={marks.has(name) ? "differs" : undefined}>
              <th scope="row">
                {marks.has(name) && (
                  <span class="sign" role="img" aria-label="differs">
                    ≠
                  </span>
                )}
                {name}
              </th>
              {(status !== "extra" || at === 0) && (
                <td rowSpan={status === "extra" ? rowSpan : 1} class="expected">
                  <Expected pair={pair} name={name} />
                </td>
              )}
              {(status !== "missing" || at === 0) && (
                <td rowSpan={status === "missing" ? rowSpan : 1} class="actual">
                  {actual(name)}
                </td>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

const MOST_OPEN = 20;

/** The records left behind, beside those expected. */
export function Records({ pairs }: { pairs: readonly RecordPair[] }) {
  return (
    <div class="stack">
      {pairs.map((pair, at) => (
        <Fold
          key={at}
          class="record"
          open={at < (pair.status === "right" ? 3 : MOST_OPEN)}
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
