import { useState } from "preact/hooks";
import { DONE_MARK } from "../../../episode/prompts.js";
import { recordPairs } from "../../record-pairs.js";
import { Masthead, Panel, Problem } from "../parts/layout.js";
import { Instructions } from "../parts/text.js";
import { useLoad } from "../parts/use-load.js";
import { Conversation } from "../trial/conversation.js";
import { ask, serverUrl } from "./server.js";
import { type ScenarioEntry, TaskPicker } from "./task-picker.js";
import { ToolForm } from "./tool-form.js";
import { type Play, type PlayedEpisode, useEpisode } from "./use-episode.js";
import { readFindings, Verdict } from "./verdict.js";

function Reply({ play }: { play: Play }) {
  const [text, setText] = useState("");
  const say = async (content: string): Promise<void> => {
    if (await play.act({ type: "submit_message", content })) setText("");
  };
  return (
    <div class="stack reply">
      <label class="field">
        <span>Your message</span>
        <textarea rows={2} value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </label>
      <div class="actions">
        <button type="button" disabled={!text.trim()} aria-disabled={play.busy} onClick={() => say(text)}>
          Send to the user
        </button>
        <button type="button" aria-disabled={play.busy} onClick={() => say(`${text} ${DONE_MARK}`.trim())}>
          Finish and grade
        </button>
      </div>
    </div>
  );
}

interface DeskProps {
  readonly play: Play;
  readonly episode: PlayedEpisode;
  readonly token: { readonly text: string; readonly tries: number };
  readonly onToken: (token: string) => void;
}

function Desk({ play, episode: { id, opening, transcript, ending }, token, onToken }: DeskProps) {
  const findings = useLoad(`${Boolean(ending)} ${token.tries}`, async () =>
    ending && token.text ? readFindings(id, token.text) : undefined,
  );
  const trial = findings?.value;
  return (
    <div class="columns">
      <Panel title="Conversation" note={<code>{opening.task_uid}</code>}>
        <div role="log">
          {trial ? (
            <Conversation key="graded" {...trial} pairs={recordPairs(trial)} agent="You" />
          ) : (
            <Conversation transcript={transcript} agent="You" openFrom={transcript.length - 2} />
          )}
        </div>
        {!ending && <Reply play={play} />}
      </Panel>
      <div class="side">
        {ending ? (
          <Verdict ending={ending} findings={findings} onToken={onToken} />
        ) : (
          <Panel title="Call a tool">
            <ToolForm tools={opening.tools} play={play} />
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
  const listed = useLoad("scenarios", () => ask<{ scenarios: ScenarioEntry[] }>("/scenarios"));
  const play = useEpisode();
  // Held in memory alone, and gone with the page.
  const [token, setToken] = useState({ text: "", tries: 0 });
  const { episode } = play;
  const error = listed?.error ?? play.error;
  return (
    <>
      <Masthead>
        <nav aria-label="Pages">
          <a href={serverUrl("/web")} aria-current="page">
            Playground
          </a>
          <a href={serverUrl("/docs")}>API</a>
        </nav>
      </Masthead>
      <main>
        <div class="heading">
          <h1>Play the agent</h1>
          {listed?.value && <TaskPicker scenarios={listed.value.scenarios} play={play} />}
        </div>
        {error && <Problem>{error}</Problem>}
        {episode ? (
          <Desk
            key={episode.id}
            play={play}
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
