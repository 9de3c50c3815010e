import { ClientError, ServerAddress, ServerClient } from "../../client/index.js";
import { type EpisodeRecord, failureResult, noActorUsage } from "../../episode/index.js";
import { InputError, messageOf, StageError } from "../../errors/index.js";
import { NO_USAGE, UNKNOWN_USAGE } from "../../models/index.js";
import { episodeRecordOf, fromRecordedUsage, type Manifest, type Trial, trialSchema } from "../../runs/index.js";
import type { Agent } from "../agents/agent.js";
import { type ClaimsResult, claimsReplySchema } from "../claims.js";
import type { Selection } from "../planning/select-tasks.js";
import type { TrialJob } from "../running/executor.js";
import type { Environment, TrialEpisode } from "./environment.js";
import { RemoteEpisode } from "./remote-episode.js";
import { type PlanReply, planReplySchema } from "./wire.js";

/** Runs episodes on a server, which uses its own user, judge and limits. Call `plan` before `start`. */
export class RemoteEnvironment implements Environment {
  private readonly address: ServerAddress;
  private planned: PlanReply | undefined;

  constructor(
    url: string,
    private readonly adminToken: string,
    /** The scenarios' names. If there are none, the one in the URL is used, or else all that are served. */
    private readonly scenarios: readonly string[],
  ) {
    this.address = new ServerAddress(url, { token: adminToken });
  }

  get capacity(): number {
    return this.planned?.episodes ?? 1;
  }

  async plan(selection: Selection): Promise<Manifest> {
    const { base, root } = this.address;
    const scenarios = this.scenarios.length ? this.scenarios : base.slice(root.length).split("/").slice(2, 3);
    const reply = await this.address.request(`${root}/admin/plan`, { scenarios, selection }).catch((error: unknown) => {
      throw this.toInputError(error);
    });
    this.planned = planReplySchema.safeParse(reply).data;
    if (this.planned) return this.planned.manifest;
    throw new InputError("bad_url", `${root} is no afterstate server, or one of another version.`);
  }

  /** Throws `InputError` unless the server's backends, user and judge answer. */
  async checkReady(): Promise<void> {
    const server = new ServerClient(this.address.root, { token: this.adminToken });
    const { ready, ...parts } = await server.ready().catch((error: unknown) => {
      throw this.toInputError(error);
    });
    if (!ready) throw new InputError("not_ready", `${this.address.root} is not ready: ${JSON.stringify(parts)}`);
  }

  start(job: TrialJob, agent: Agent, signal: AbortSignal): Promise<TrialEpisode> {
    if (!this.planned) throw new Error("A remote run is planned before it is played.");
    return RemoteEpisode.start(
      { root: this.address.root, token: this.adminToken, plan: this.planned },
      job,
      agent,
      signal,
    );
  }

  async grade(saved: Trial, signal: AbortSignal): Promise<EpisodeRecord> {
    try {
      return episodeRecordOf(
        trialSchema.parse(await this.address.request(`${this.address.root}/admin/grade`, saved, { signal })),
      );
    } catch (error) {
      // The error gets the judge's stage, so that the next attempt grades this episode instead of playing a new one.
      const before = episodeRecordOf(saved);
      const usage = { ...before.usage, judge: noActorUsage().judge };
      // A server that refuses the trial or the token will do so again.
      const fatal = error instanceof ClientError && (error.code === "VALIDATION_ERROR" || error.status === 401);
      return { ...before, ...failureResult(new StageError("judge", messageOf(error))), usage, fatal };
    }
  }

  async judgeClaims(graded: Trial, signal: AbortSignal): Promise<ClaimsResult> {
    try {
      const reply = await this.address.request(`${this.address.root}/admin/claims`, graded, { signal });
      const { flag, usage } = claimsReplySchema.parse(reply);
      return { flag, usage: fromRecordedUsage(usage) };
    } catch (error) {
      // Unless the server refused the request, its judge may have been paid.
      const refused = error instanceof ClientError && (error.status ?? 500) < 500;
      return { flag: "claims_unjudged", usage: refused ? NO_USAGE : { ...UNKNOWN_USAGE, requests: 1 } };
    }
  }

  private toInputError(error: unknown): unknown {
    if (!(error instanceof ClientError)) return error;
    const { root } = this.address;
    if (error.status === 401) return new InputError("bad_key", `${root} refuses the token in AFTERSTATE_ADMIN_TOKEN.`);
    if (error.code === "VALIDATION_ERROR") return new InputError("refused", error.message);
    if (error.status !== 404) return new InputError("bad_url", error.message);
    return new InputError(
      "bad_url",
      `${root} has no admin routes. Check the URL, and serve with AFTERSTATE_ADMIN_TOKEN set.`,
    );
  }
}
