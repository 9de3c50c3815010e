import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ClientError, ConversationClient, ServerClient } from "../../client/index.js";
import {
  type CallRequest,
  type EpisodeRecord,
  failureResult,
  noActorUsage,
  type Step,
  withOwnInstructions,
} from "../../episode/index.js";
import { asStageError, StageError } from "../../errors/index.js";
import type { Message } from "../../events/index.js";
import { UNKNOWN_USAGE } from "../../models/index.js";
import type { ConversationObservation, Result } from "../../protocol/index.js";
import { completeRecord, recordOf, trialSchema } from "../../runs/index.js";
import type { Agent, AgentHandle } from "../agents/agent.js";
import type { TrialJob } from "../running/executor.js";
import type { TrialEpisode } from "./environment.js";
import type { PlanReply } from "./wire.js";
import { openingOf, stepOf, withRawArguments } from "./wire.js";

interface Server {
  readonly root: string;
  readonly token: string;
  readonly plan: PlanReply;
}

/** A full server is waited for, for up to ten minutes. */
const CAPACITY_WAIT_MS = 250;
const CAPACITY_TRIES = 2400;

/** One episode on a server: played over a socket, with its record read from the admin route. */
export class RemoteEpisode implements TrialEpisode {
  seat: AgentHandle | undefined;
  readonly spend = noActorUsage();
  private readonly id = randomUUID();
  private readonly scenario: PlanReply["manifest"]["scenarios"][number] | undefined;
  private client: ConversationClient;
  /** As seen from here, for an episode that the server keeps no record of. */
  private readonly transcript: Message[] = [];
  private userReplies = 0;
  private ended = false;
  private failure: StageError | undefined;

  static async start(server: Server, job: TrialJob, agent: Agent, signal: AbortSignal): Promise<TrialEpisode> {
    const episode = new RemoteEpisode(server, job, agent);
    await episode.reset(signal).catch((error: unknown) => {
      episode.failure = asStageError("backend", error);
    });
    return episode;
  }

  private constructor(
    private readonly server: Server,
    private readonly job: TrialJob,
    private readonly agent: Agent,
  ) {
    this.scenario = server.plan.manifest.scenarios.find(({ name }) => name === job.scenario);
    this.client = this.connect();
  }

  async conclude(agentFailure?: StageError): Promise<EpisodeRecord> {
    try {
      const failure = this.failure ?? agentFailure;
      // Asking for a verdict here would put an outage into the server's own recording as a failed task.
      if (failure && !this.ended) throw failure;
      if (!this.ended) await this.take(this.client.finish("done"));
      return await this.fetchRecord();
    } catch (error) {
      const { job, id: episodeId, transcript, userReplies: requests } = this;
      // Only the server knows what its user model was paid for an episode that it keeps no record of.
      const paid = requests > 0 && this.server.plan.manifest.user_model;
      const usage = paid ? { ...this.spend, user: { ...UNKNOWN_USAGE, requests } } : this.spend;
      const known = { scenario: job.scenario, scenarioHash: this.scenario?.hash ?? "", taskUid: job.task_uid };
      return completeRecord({
        ...known,
        episodeId,
        transcript,
        usage,
        ...failureResult(asStageError("backend", error)),
      });
    } finally {
      await this.client.close();
    }
  }

  abandon(): Promise<void> {
    return this.client.close();
  }

  private connect(): ConversationClient {
    const { root, token, plan } = this.server;
    const limits = { frameBytes: plan.frame_bytes, jsonDepth: plan.json_depth, batchCalls: plan.batch_calls };
    return new ConversationClient(`${root}/scenarios/${this.job.scenario}`, { token, limits });
  }

  private async reset(signal: AbortSignal, tries = CAPACITY_TRIES): Promise<void> {
    const { task_uid: test_uid, faults } = this.job;
    const wanted = faults && { ...faults, kinds: faults.kinds && [...faults.kinds] };
    try {
      const { observation } = await this.client.reset({
        test_uid,
        episode_id: this.id,
        messages: false,
        faults: wanted,
        coerce_arguments: this.agent.coerceArguments || undefined,
      });
      this.ended = observation.kind !== "reset";
      if (observation.kind === "reset") this.seat = this.seatAt(openingOf(observation));
    } catch (error) {
      if (!(error instanceof ClientError) || error.code !== "CAPACITY_REACHED" || tries === 0) throw error;
      await this.client.close();
      await sleep(CAPACITY_WAIT_MS, undefined, { signal });
      this.client = this.connect();
      await this.reset(signal, tries - 1);
    }
  }

  private seatAt(opening: AgentHandle["opening"]): AgentHandle {
    this.transcript.push(...opening.history);
    const rules = this.scenario?.rules;
    return {
      opening: { ...opening, prompts: withOwnInstructions(opening.prompts, this.agent.instructions?.text) },
      contextOverflow: rules?.context_overflow === "graded" ? "graded" : "system_error",
      requestStyle: { verbatim: rules?.verbatim_arguments, likeLiteLlm: rules?.litellm_requests },
      batchCalls: this.server.plan.batch_calls,
      call: (requests, aside) => this.call(requests, aside),
      say: (text) => this.say(text),
      finish: (reason) => this.take(this.client.finish(reason)),
    };
  }

  private async call(requests: readonly CallRequest[], aside: string | undefined): Promise<Step> {
    this.transcript.push({ role: "calls", calls: requests.map((call) => ({ ...call, id: call.id ?? "" })) });
    const step = await this.take(this.client.callTools(requests, aside));
    const { results } = step;
    if (!results) return step;
    // Where a whole batch was refused as one call, the agent is still owed an answer to each.
    const answers = requests.flatMap(
      ({ id, name }, at) => results[at] ?? results.slice(0, 1).map((only) => ({ ...only, id: id ?? "", name })),
    );
    this.transcript.push(...answers);
    return { results: answers };
  }

  private async say(text: string): Promise<Step> {
    this.transcript.push({ role: "assistant", text });
    const step = await this.take(this.client.say(text));
    if (step.userMessage === undefined) return step;
    this.transcript.push({ role: "user", text: step.userMessage });
    this.userReplies++;
    return step;
  }

  private async take(reply: Promise<Result<ConversationObservation>>): Promise<Step> {
    try {
      const step = stepOf(await reply);
      this.ended ||= step.ending !== undefined;
      return step;
    } catch (error) {
      throw asStageError("backend", error);
    }
  }

  private async fetchRecord(): Promise<EpisodeRecord> {
    const { root, token } = this.server;
    const record = recordOf(trialSchema.parse(await new ServerClient(root, { token }).episode(this.id)));
    if (record.scenarioHash !== this.scenario?.hash) {
      const changed = new StageError("task", `${root} now serves another version of ${record.scenario}.`);
      return { ...record, ...failureResult(changed), fatal: true };
    }
    return { ...record, transcript: withRawArguments(record.transcript, this.transcript) };
  }
}
