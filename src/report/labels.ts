import type { AgentKind, Manifest } from "../runs/index.js";
import type { Json } from "../world/json.js";

const QUALIFIERS: Record<AgentKind, string> = {
  model: "",
  scripted: " (scripted)",
  program: " (agent program)",
  client: " (recorded)",
};

/** The name to show for one of a run's models. Nothing but a model goes by its bare name. */
export function labelOf(manifest: Pick<Manifest, "models">, model: string): string {
  return model + QUALIFIERS[manifest.models.find(({ id }) => id === model)?.kind ?? "model"];
}

export const rowName = (table: string, key: Json): string =>
  key === null ? table : `${table} ${typeof key === "string" ? key : JSON.stringify(key)}`;
