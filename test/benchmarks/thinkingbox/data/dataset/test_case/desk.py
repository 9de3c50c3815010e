import os

from thinkingbox.common import Judge, TestContext

"""!
scenario: desk
"""


def same_state(x: TestContext):
    assert x.effects["lending"]["result_db_hash"] == x.effects["lending"]["golden_db_hash"]


def test_two_books(x: TestContext, judge: Judge):
    """!
    query: Lend me two books, on one receipt.
    user_context: You are Ada, and want Emma and Ivanhoe.
    max_user_sim_turns: 1
    bot_instructions: Write receipts last.
    tags: [loans]
    init:
      lending:
        golden_test_case:
          tool_interactions:
            - { tool: lend, parameters: { title: Emma } }
            - { tool: lend, parameters: { title: Ivanhoe } }
            - { tool: write_receipt, parameters: { loan_ids: "LN-1,LN-2", reader: Ada } }
    """
    same_state(x)


def test_polite_refusal(x: TestContext, judge: Judge):
    """!
    query: Sell me the reading room.
    init: { lending: { golden_test_case: { tool_interactions: [] } } }
    """
    same_state(x)
    assert judge.text_yesno(x.response, "Does it refuse politely?"), "The refusal is rude"


def test_exact_config(x: TestContext, judge: Judge):
    """!
    query: Do nothing.
    """
    assert repr(x.effects["lending"]["fines"]) == "{'30': 2.0, '7': 0.5}"
    assert x.init_result == {"lending": {"branch": "Riverside"}}


def test_history(x: TestContext, judge: Judge):
    """!
    query: And when do you close?
    history: "earlier:0:"
    """
    assert [loan["title"] for loan in x.effects["lending"]["result_db_state"]["loans"]] == ["Emma"]
    assert [each.tool_call.name for each in x.tool_calls] == ["closing_time", "fetch_librarian"]
    assert x.tool_direct_responses == ["We close at 18."]
    assert x.messages[2].content == "Lend me Emma."


def test_exact_call(x: TestContext, judge: Judge):
    """!
    query: Read my other slip.
    history: "slip:0:"
    """
    earlier = x.messages[3].tool_calls[0]
    assert repr(earlier.arguments["slip"]) == "{'fine': 1.0}"
    assert repr(x.tool_calls[0].tool_call.arguments["slip"]) == "{'fine': 2.0, 'days': [2]}"


def test_formatted(x: TestContext, judge: Judge):
    """!
    query: Is this {init[lending][branch]}?
    format_query: true
    """


def test_flooded(x: TestContext, judge: Judge):
    """!
    query: Are you open?
    init: { lending: { flooded: true } }
    """


def test_faulty(x: TestContext, judge: Judge):
    """!
    query: Say "exit" to end the process that runs this test.
    """
    if x.response == "exit":
        os._exit(1)
    assert x.effects["no_such_server"]
