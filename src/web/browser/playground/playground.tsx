import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { DONE_MARK, endsWithDoneMark } from "../../../episode/prompts.js";
import { formatCount } from "../../../report/text/numbers.js";
import { recordPairs } from "../../record-pairs.js";
import { ActionButton, PageHeader, Panel, Problem } from "../shared/layout.js";
import { Instructions } from "../shared/text.js";
import { useLoad } from "../shared/use-load.js";
import { Conversation } from "../trial/conversation.js";
import { callServer, serverUrl } from "./server.js";
import { type ScenarioEntry, TaskPicker } from "./task-picker.js";
import { ToolForm } from "./tool-form.js";
import { type EpisodeControls, type PlayedEpisode, useEpisode } from "./use-episode.js";
import { useStored } from "./use-stored.js";
import { readFindings, Verdict } from "./verdict.js";

function Reply({ controls, episode }: { controls: EpisodeControls; episode: PlayedEpisode }) {
  const [text, setText] = useStored("message", "");
  const input = useRef<HTMLTextAreaElement>(null);
  const hasNoUser = episode.state.has_user === false;
  const turnsLeft = episode.state.turns_left;
  const sentCount = episode.transcript.filter(({ role }) => role === "assistant").length;
  // Clear the box only once the message is in the transcript, so that a failed send loses no text.
  useChange(sentCount, () => setText(""));
  const say = (content: string): void => {
    input.current?.focus({ preventScroll: true });
    controls.act({ type: "submit_message", content });
  };
  return (
    <div class="stack reply">
      {hasNoUser && (
        <p class="callout warn">Nobody answers in this task: your first message ends it. Make your calls first.</p>
      )}
      <label class="field">
        <span>Your message</span>
        <textarea ref={input} rows={2} value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </label>
      <div class="actions">
        {!hasNoUser && (
          <ActionButton disabled={!text.trim()} busy={controls.busy} onPress={() => say(text)}>
            Send to the user
          </ActionButton>
        )}
        <ActionButton busy={controls.busy} onPress={() => say(`${text} ${DONE_MARK}`.trim())}>
          Finish and grade
        </ActionButton>
        {turnsLeft !== undefined && <span class="note">{formatCount(turnsLeft, "turn")} left</span>}
      </div>
    </div>
  );
}

/** Runs after a render in which `value` has changed, but not after the first. */
function useChange(value: number, onChange: () => void): void {
  const last = useRef(value);
  useEffect(() => {
    if (last.current !== value) onChange();
    last.current = value;
  }, [value]);
}

/** Whether the agent said that it was done, and the user answered with another request. */
function userHasAnotherRequest({ transcript }: PlayedEpisode): boolean {
  const [agentMessage, userMessage] = transcript.slice(-2);
  return agentMessage?.role === "assistant" && endsWithDoneMark(agentMessage.text) && userMessage?.role === "user";
}

interface EpisodeProps {
  readonly controls: EpisodeControls;
  readonly episode: PlayedEpisode;
  readonly token: { readonly text: string; readonly tries: number };
  readonly onToken: (token: string) => void;
}

function EpisodeView({ controls, episode, token, onToken }: EpisodeProps) {
  const { opening, state, transcript, ending, lost } = episode;
  const findings = useLoad(`${Boolean(ending)} ${token.tries}`, async () =>
    ending && token.text ? readFindings(state.episode_id ?? "", token.text) : undefined,
  );
  const trial = findings?.value;
  const running = !ending && !lost;
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), []);
  useChange(transcript.length, () => {
    const newest = log.current?.querySelectorAll(".conversation > :last-child, :scope > .callout") ?? [];
    if (running) for (const entry of newest) entry.scrollIntoView({ block: "nearest" });
  });
  return (
    <div class="columns">
      <Panel title="Conversation" note={<code>{opening.task_uid}</code>}>
        <div role="log" class={running ? "log" : undefined} ref={log}>
          {trial ? (
            <Conversation key="graded" {...trial} pairs={recordPairs(trial)} agent="You" />
          ) : (
            <Conversation transcript={transcript} agent="You" openFrom={transcript.length - 2} />
          )}
          {running && userHasAnotherRequest(episode) && (
            <p class="callout warn">
              The user has another request, so the task goes on. Finish again when it is settled.
            </p>
          )}
        </div>
        {running && <Reply controls={controls} episode={episode} />}
      </Panel>
      <div class="side">
        {ending && <Verdict ending={ending} findings={findings} onToken={onToken} />}
        {lost && (
          <Problem>
            The server no longer has this episode: it was restarted, or the session was idle for too long. Press Start
            to play the task again.
          </Problem>
        )}
        {running && (
          <Panel title="Call a tool">
            <ToolForm tools={opening.tools} controls={controls} />
          </Panel>
        )}
        <Panel title="Policy">
          <Instructions text={[opening.system_instructions, opening.bot_instructions ?? ""].join("\n\n")} />
        </Panel>
      </div>
    </div>
  );
}

export function Playground() {
  const listed = useLoad("scenarios", () => callServer<{ scenarios: ScenarioEntry[] }>("/scenarios"));
  const controls = useEpisode();
  // The admin token is kept only in memory, never in the browser's storage.
  const [token, setToken] = useState({ text: "", tries: 0 });
  const { episode } = controls;
  const error = listed?.error ?? controls.error;
  return (
    <>
      <PageHeader>
        <nav aria-label="Pages">
          <a href={serverUrl("/web")} aria-current="page">
            Playground
          </a>
          <a href={serverUrl("/docs")}>API</a>
        </nav>
      </PageHeader>
      <main>
        <div class="heading">
          <h1>Play the agent</h1>
          {listed?.value && <TaskPicker scenarios={listed.value.scenarios} controls={controls} />}
        </div>
        {error && (
          <Problem>
            {error}{" "}
            {controls.retry && (
              <ActionButton busy={controls.busy} onPress={controls.retry}>
                Send it again
              </ActionButton>
            )}
          </Problem>
        )}
        {episode ? (
          <EpisodeView
            key={episode.state.episode_id}
            controls={controls}
            episode={episode}
            token={token}
            onToken={(text) => setToken({ text, tries: token.tries + 1 })}
          />
        ) : (
          <p class="panel empty">
            Start a task, read the policy, call tools and talk to the user. When you finish, the records that you left
            behind are graded.
          </p>
        )}
      </main>
    </>
  );
}
