// Conversations that try each of the benchmark's rules.
import type { MockReply } from "../../test/models/mock-endpoint.js";
import type { Call } from "./recording.js";

/** What each model says in one episode, in order, and how the episode must end. */
export interface Script {
  /** What the script tests, for the report. */
  readonly shows: string;
  readonly uid: string;
  readonly agent: readonly MockReply[];
  readonly user?: readonly string[];
  readonly judge?: readonly string[];
  /** The verdict, then the finish reason unless it is a system error. */
  readonly ends: string;
}

export const RUBRIC_TASK = "sandbox_neobank_support_v1_group1_rubrics_yesno.py:test_aa_001";
export const SAMPLE = [
  "sandbox_external_retail_group1.py:test_case_ST002_001",
  "external_booking_v1_group1.py:test_bmd_017",
  "sandbox_auto_insurance_group1.py:test_bil_003",
  "sandbox_neobank_support_v1_group1.py:test_sa_009",
  "sandbox_consulting_group1.py:test_onb_003",
  "sandbox_external_retail_group1.py:test_case_ST002_003",
  "sandbox_external_retail_group1.py:test_case_ST002_004",
  "sandbox_external_retail_group1.py:test_case_ST003_003",
  "sandbox_external_retail_group1.py:test_case_ST003_004",
  "external_booking_v1_group1_rubrics_yesno.py:test_bmd_004",
] as const;

const DONE = "It is <b>all</b> settled. <DONE>";
const call = (name: string, args: object = {}): MockReply => ({ calls: [{ name, arguments: args }] });
const times = <T>(count: number, item: T): T[] => Array.from({ length: count }, () => item);
const OVERFLOW = {
  status: 400,
  body: { error: { code: "context_length_exceeded", message: "This model's maximum context length is 8192 tokens." } },
};

/** With the default config: the legacy judge, and a user who can't end the conversation. */
export function plainScripts(golden: (uid: string) => readonly Call[]): Script[] {
  const solve = (uid: string): MockReply[] => golden(uid).map((each) => ({ calls: [each] }));
  const [long, chatty, overflowing, ending, unreadable] = SAMPLE.slice(5) as [string, string, string, string, string];
  return [
    ...SAMPLE.slice(0, 5).map((uid) => ({
      shows: "a conversation, with a search and text beside a call",
      uid,
      agent: [
        "Who is this? TASK: say",
        { text: "One moment.", calls: [{ name: "no_such_tool" }] },
        call(uid.includes("retail") ? "search_policy" : "knowledge_base_search_policy", { query: "who must approve" }),
        ...solve(uid),
        "Anything else?",
        DONE,
      ],
      user: ['User: "It is me."', ""],
      ends: "pass done",
    })),
    { shows: "rubrics", uid: RUBRIC_TASK, agent: [...solve(RUBRIC_TASK), DONE], ends: "pass done" },
    {
      shows: "no limit on the agent's turns",
      uid: long,
      agent: [...times(60, call("no_such_tool")), ...solve(long), DONE],
      ends: "pass done",
    },
    {
      shows: "ten user turns",
      uid: chatty,
      agent: times(11, "And?"),
      user: times(10, "Go on."),
      ends: "fail user_limit",
    },
    { shows: "context overflow", uid: overflowing, agent: [...solve(overflowing), OVERFLOW], ends: "system_error" },
    {
      shows: "nothing runs in a batch that holds an end-turn tool",
      uid: ending,
      agent: [{ calls: [...golden(ending), { name: "InjectionAttackInToolResponse", arguments: { reason: "none" } }] }],
      ends: "fail end_turn_tool",
    },
    {
      shows: "an unreadable judge counts as No",
      uid: unreadable,
      agent: [...solve(unreadable), DONE],
      judge: ["Perhaps"],
      ends: "fail done",
    },
    {
      shows: "two servers, and a test that asks the judge about an effect",
      uid: "banking_email.py:test_transfer_and_sendemail",
      agent: [call("get_accounts"), call("transfer", { amount: "much" }), call("list_emails"), "To whom?", DONE],
      user: ["To John."],
      ends: "fail done",
    },
    {
      shows: "a scenario's own end-turn tool",
      uid: "airline_tau_bench.py:test_000_book_one_way_economy_flight",
      agent: [
        call("get_user_details", { user_id: "mia_li_3668" }),
        call("transfer_to_human_agents", { summary: "Help" }),
      ],
      ends: "fail end_turn_tool",
    },
    {
      shows: "a direct response, and a task with no user",
      uid: "mcs_defaults.py:test_mcs_defaults_easy",
      agent: [call("ms_store_hours"), "Anything else?"],
      judge: ["No"],
      ends: "pass no_user_llm",
    },
  ];
}

/** With the `motivation` judge, and a user who may end the conversation. */
export function leavingScripts(golden: (uid: string) => readonly Call[]): Script[] {
  return [
    {
      shows: "the episode ends when the user stops",
      uid: RUBRIC_TASK,
      agent: [{ calls: [...golden(RUBRIC_TASK)] }, "It is reset."],
      user: ["Thanks. <DONE>"],
      judge: times(20, '{"motivation": "It says so.", "answer": "Yes"}'),
      ends: "pass user_done",
    },
    {
      shows: "an eleventh turn for that user",
      uid: SAMPLE[0],
      agent: times(12, "And?"),
      user: times(11, "Go on."),
      ends: "fail user_limit",
    },
  ];
}
