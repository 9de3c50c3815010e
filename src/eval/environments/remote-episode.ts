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
import { completeRecord, episodeRecordOf, trialSchema } from "../../runs/index.js";
import type { Agent, AgentHandle } from "../agents/agent.js";
import type { TrialJob } from "../running/executor.js";
import type { TrialEpisode } from "./environment.js";
import { openingOf, type PlanReply, stepOf, withRawArguments } from "./wire.js";

interface RemoteServer {
  readonly root: string;
  readonly token: string;
  readonly plan: PlanReply;
}

/** A full server is asked again at this interval, for up to ten minutes. */
const CAPACITY_WAIT_MS = 250;
const CAPACITY_TRIES = 2400;

/** One episode on a server: played over a socket, with its record read from the admin route. */
export class RemoteEpisode implements TrialEpisode {
  handle: AgentHandle | undefined;
  readonly actorUsage = noActorUsage();
  private readonly id = randomUUID();
  private readonly scenario: PlanReply["manifest"]["scenarios"][number] | undefined;
  private client: ConversationClient;
  /** The transcript as this process saw it, which is saved if the server has no record of the episode. */
  private readonly transcript: Message[] = [];
  private userReplies = 0;
  private ended = false;
  private failure: StageError | undefined;

  static async start(server: RemoteServer, job: TrialJob, agent: Agent, signal: AbortSignal): Promise<TrialEpisode> {
    const episode = new RemoteEpisode(server, job, agent);
    await episode.reset(signal).catch((error: unknown) => {
      episode.failure = asStageError("backend", error);
    });
    return episode;
  }

  private constructor(
    private readonly server: RemoteServer,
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
      if (!this.ended) await this.awaitStep(this.client.finish("done"));
      return await this.fetchRecord();
    } catch (error) {
      const { job, id: episodeId, transcript, userReplies: requests } = this;
      // The server has no record to read the user model's cost from, so that cost is unknown.
      const paid = requests > 0 && this.server.plan.manifest.user_model;
      const usage = paid ? { ...this.actorUsage, user: { ...UNKNOWN_USAGE, requests } } : this.actorUsage;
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
    const faultPlan = faults && { ...faults, kinds: faults.kinds && [...faults.kinds] };
    try {
      const { observation } = await this.client.reset({
        test_uid,
        episode_id: this.id,
        messages: false,
        faults: faultPlan,
        coerce_arguments: this.agent.coerceArguments || undefined,
      });
      this.ended = observation.kind !== "reset";
      if (observation.kind === "reset") this.handle = this.createHandle(openingOf(observation));
    } catch (error) {
      if (!(error instanceof ClientError) || error.code !== "CAPACITY_REACHED" || tries === 0) throw error;
      await this.client.close();
      await sleep(CAPACITY_WAIT_MS, undefined, { signal });
      this.client = this.connect();
      await this.reset(signal, tries - 1);
    }
  }

  private createHandle(opening: AgentHandle["opening"]): AgentHandle {
    this.transcript.push(...opening.history);
    const rules = this.scenario?.rules;
    return {
      opening: { ...opening, prompts: withOwnInstructions(opening.prompts, this.agent.instructions?.text) },
      contextOverflow: rules?.context_overflow === "graded" ? "graded" : "system_error",
      requestStyle: { verbatim: rules?.verbatim_arguments, likeLiteLlm: rules?.litellm_requests },
      batchCalls: this.server.plan.batch_calls,
      call: (requests, text) => this.call(requests, text),
      say: (text) => this.say(text),
      finish: (reason) => this.awaitStep(this.client.finish(reason)),
    };
  }

  private async call(requests: readonly CallRequest[], text: string | undefined): Promise<Step> {
    this.transcript.push({ role: "calls", calls: requests.map((call) => ({ ...call, id: call.id ?? "" })) });
    const step = await this.awaitStep(this.client.callTools(requests, text));
    const { results } = step;
    if (!results) return step;
    // If the whole batch was refused as one call, the agent still needs a result for each of its calls.
    const answers = requests.flatMap(
      ({ id, name }, at) => results[at] ?? results.slice(0, 1).map((only) => ({ ...only, id: id ?? "", name })),
    );
    this.transcript.push(...answers);
    return { results: answers };
  }

  private async say(text: string): Promise<Step> {
    this.transcript.push({ role: "assistant", text });
    const step = await this.awaitStep(this.client.say(text));
    if (step.userMessage === undefined) return step;
    this.transcript.push({ role: "user", text: step.userMessage });
    this.userReplies++;
    return step;
  }

  private async awaitStep(reply: Promise<Result<ConversationObservation>>): Promise<Step> {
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
    const record = episodeRecordOf(trialSchema.parse(await new ServerClient(root, { token }).episode(this.id)));
    if (record.scenarioHash !== this.scenario?.hash) {
      const changed = new StageError("task", `${root} now serves another version of ${record.scenario}.`);
      return { ...record, ...failureResult(changed), fatal: true };
    }
    return { ...record, transcript: withRawArguments(record.transcript, this.transcript) };
  }
}
