import type { Spend } from "./budget.js";
import type { Candidates } from "./candidates.js";
import type { Change, Changes } from "./changes.js";
import { groupBy } from "./group-by.js";
import { actualLinks, wantedLinks } from "./links.js";
import { matchAll } from "./matching.js";
import { fits, type Want } from "./wants.js";

/** The new keys that each label may still stand for. */
type Domains = ReadonlyMap<string, ReadonlySet<string>>;

/**
 * The general search, for labels under `one_of` and for look-alike rows of which only some name a reference.
 * It narrows each label to the keys whose holders can take the label's holders, then branches on one label.
 */
export function searchLabels(wants: readonly Want[], changes: Changes, candidates: Candidates, spend: Spend): boolean {
  const { list, newIds } = changes;
  const wanted = wants.flatMap(({ fields, table }, row) =>
    fields.flatMap((field) => wantedLinks(field).map(({ target }) => ({ target, row, field, table }))),
  );
  const labelHolders = groupBy(wanted, ({ target }) => target);
  const fields = [...new Map(wanted.map((link) => [`${link.table}\0${link.field.name}`, link])).values()];
  const keyHolders = groupBy(
    list.flatMap((change, row) =>
      fields
        .filter(({ table }) => table === change.effect.table)
        .flatMap(({ field }) => actualLinks(change, field, newIds).map(({ target }) => ({ target, row, field }))),
    ),
    ({ target }) => target,
  );
  const labels = [...new Set(wants.flatMap((want) => want.fields.flatMap((field) => field.labels)))];
  const ids = [...newIds];

  const rowFits = (domains: Domains, w: number, c: number, label?: string, id?: string): boolean => {
    spend(1);
    if (!candidates.of[w]?.has(c)) return false;
    const want = wants[w] as Want;
    spend(4 + want.uses.length ** 2);
    return fits(want, list[c] as Change, (name, key) =>
      name === label || key === id ? name === label && key === id : domains.get(name)?.has(key) === true,
    );
  };
  const rowsPair = (domains: Domains): boolean =>
    matchAll(wants.length, list.length, (w, c) => rowFits(domains, w, c)) !== undefined;
  const supported = (domains: Domains, label: string, id: string): boolean => {
    const left = labelHolders.get(label) ?? [];
    const right = keyHolders.get(id) ?? [];
    const allowed = (l: number, r: number): boolean =>
      left[l]?.field.name === right[r]?.field.name &&
      rowFits(domains, left[l]?.row ?? 0, right[r]?.row ?? 0, label, id);
    spend(1);
    if (left.length > right.length || (left.length > 0 && !right.some((_, r) => allowed(0, r)))) return false;
    spend(20);
    return left.length < 2 || matchAll(left.length, right.length, allowed) !== undefined;
  };

  const search = (start: Domains): boolean => {
    const domains = new Map(start);
    for (let narrowed = true; ; ) {
      const guess = matchAll(labels.length, ids.length, (l, r) => {
        spend(1);
        return domains.get(labels[l] as string)?.has(ids[r] as string) === true;
      });
      if (!guess || !rowsPair(domains)) return false;
      if (rowsPair(new Map(labels.map((label, l) => [label, new Set([ids[guess[l] as number] as string])]))))
        return true;
      if (!narrowed) break;
      narrowed = false;
      for (const [label, domain] of domains) {
        const kept = [...domain].filter((id) => supported(domains, label, id));
        if (kept.length === domain.size) continue;
        domains.set(label, new Set(kept));
        narrowed = true;
      }
    }
    const [label, choices] =
      [...domains].filter(([, { size }]) => size > 1).sort((a, b) => a[1].size - b[1].size)[0] ?? [];
    return [...(choices ?? [])].some((id) => {
      spend(labels.length * ids.length);
      const next = [...domains].map(
        ([name, domain]) => [name, new Set(name === label ? [id] : [...domain].filter((key) => key !== id))] as const,
      );
      return search(new Map(next));
    });
  };
  return search(new Map(labels.map((label) => [label, newIds])));
}
