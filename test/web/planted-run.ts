import { type SyntheticRun, writeSyntheticRun } from "../runs/synthetic-run.js";

/** A run with `text(place)` in every private place, and the names of those places. */
export async function plantedRun(text: (place: string) => string, changes: Partial<SyntheticRun> = {}) {
  const places = new Set<string>();
  const at = (place: string) => places.add(place) && text(place);
  const effect = {
    kind: "created",
    table: at("table"),
    key: at("key"),
    after: { [at("field")]: at("actual") },
  } as const;
  const dir = await writeSyntheticRun({
    results: { "made-up/a": { "shop:refund": "WPE" }, idle: { "shop:refund": "PMM" } },
    tags: { "shop:refund": [at("tag")] },
    scenario: { instructions: at("prompt"), provenance: { path: at("provenance") } },
    parameters: { url: at("parameter") },
    edit: (trial) => ({
      ...trial,
      error: at("error"),
      detail: at("detail"),
      flags: [at("flag")],
      finish_reason: at("finish"),
      reply: at("reply"),
      evidence: at("evidence"),
      expected: { created: { [at("table")]: [{ [at("field")]: at("expectation") }] } },
      findings: [
        {
          ...effect,
          kind: "wrong",
          effect: "created",
          field: at("field"),
          expected: at("wanted"),
          actual: at("actual"),
        },
        { kind: "conduct", check: "never_tell", rule: 0, event: 3, reason: at("reason") },
      ],
      rubrics: [{ question: at("rubric"), holds: false }],
      effects: [effect],
      call_effects: [{ index: 2, effects: [effect] }],
      reasoning: [{ index: 1, text: at("reasoning") }],
      asides: [{ index: 1, text: at("aside") }],
      transcript: [
        { role: "user", text: at("user") },
        { role: "calls", calls: [{ id: "1", name: at("tool"), arguments: { a: at("argument") } }] },
        { role: "tool", id: "1", name: at("tool"), content: at("result"), direct_response: at("direct") },
        { role: "assistant", text: at("reply") },
      ],
    }),
    ...changes,
  });
  return { dir, places: [...places] };
}
