// Lists the ways in which a run differs from those on the benchmark's leaderboard.
import { TAU2_DEFAULTS } from "./settings.js";
import type { Tau2Task } from "./tasks.js";

/** The published release. `code` is the `contentHash` of its package, and `data` is what `dataHashes` returns. */
export const RELEASE = {
  tag: "v1.0.1",
  commit: "fc0055dc4e0a316c3f83133267fbd6faaa770992",
  code: "8b624ce8efc9591ed91eec520fe023f23af31f8bf1b29ab6acbaacacbc24c2ea",
  data: {
    airline: "52a08c0920d085c40e96235c030ed419469b24f156eea2defdfa337510b333ba",
    banking_knowledge: "90b9417391991e777b0b2a3b6aa4b1ded534ebe8faa42d64f5646d75d0fe2aea",
    retail: "d3d2b69cf7c7ed52df0f5a98c8d970c09b2a55cedf36362fa89d95ef1b52f41c",
    telecom: "38db14619e45b4ef7ce073909f217b81661f1d6eaa55843d523471891dd6a281",
    user_simulator: "77ccd262de99c6b335f0862502aa6e51f1a3bd9915d2dab38a28a12cfe7d7f1a",
  } as Readonly<Record<string, string>>,
} as const;

/** The one domain whose agent searches documents. */
export const BANKING = "banking_knowledge";

/** The installation and settings that a run's manifest records. */
export type Tau2Setup = {
  /** The content hash of each domain's folder, and of `user_simulator`. */
  readonly data: Readonly<Record<string, string>>;
  readonly framework: { readonly version: string | null; readonly sha256: string; readonly python: string };
  readonly domains: readonly string[];
  readonly retrieval: string;
  readonly max_steps: number;
  readonly max_errors: number;
  readonly enforce_protocol: boolean;
  /** What an imported run's files say. The other fields then describe the installation that replayed it. */
  readonly imported?: { readonly git_commit: string; readonly retrieval: string | null };
};

type EpisodeLimits = Pick<Tau2Setup, "max_steps" | "max_errors">;

function limitNotices({ max_steps, max_errors }: EpisodeLimits): string[] {
  const { maxSteps, maxErrors } = TAU2_DEFAULTS;
  return [
    ...(max_steps === maxSteps ? [] : [`The limit of steps is ${max_steps}, where the benchmark's is ${maxSteps}.`]),
    ...(max_errors === maxErrors
      ? []
      : [`The limit of errors is ${max_errors}, where the benchmark's is ${maxErrors}.`]),
  ];
}

/**
 * A run is `canonical` if it uses the published code, data and rules. The leaderboard accepts any retrieval variant and
 * names it, so that gets only a notice.
 */
export function provenanceOf(setup: Tau2Setup) {
  const changed = [...setup.domains, "user_simulator"].filter(
    (name) => !RELEASE.data[name] || setup.data[name] !== RELEASE.data[name],
  );
  const departures = [
    ...(setup.framework.sha256 === RELEASE.code ? [] : [`The installed package is not that of ${RELEASE.tag}.`]),
    ...(changed.length ? [`The data of ${changed.join(", ")} is not that of ${RELEASE.tag}.`] : []),
    ...limitNotices(setup),
    ...(setup.enforce_protocol ? ["Text with calls ends an episode, which by default it doesn't."] : []),
  ];
  const retrieval = `${BANKING} is searched with ${setup.retrieval}, so compare it only with scores that were too.`;
  return {
    ...setup,
    canonical: departures.length === 0,
    notices: setup.domains.includes(BANKING) ? [...departures, retrieval] : departures,
  };
}

/** A notice for each domain that is only partly chosen. Leaving a domain out is fine, as each is ranked separately. */
export function partialDomains(tasks: readonly Tau2Task[], chosen: ReadonlySet<string>): string[] {
  return [...new Set(tasks.map(({ domain }) => domain.name))].flatMap((name) => {
    const own = tasks.filter(({ domain }) => domain.name === name);
    const count = own.filter(({ uid }) => chosen.has(uid)).length;
    return count > 0 && count < own.length
      ? `only ${count} of the ${own.length} tasks of ${name} are in this run.`
      : [];
  });
}
