"""The environment on the real skyrl-gym. test_skyrl_train.py has SkyRL's generator and trainer."""

import json

import pyarrow
import pyarrow.parquet
import pytest
import skyrl_gym
from afterstate import task_rows
from afterstate.completions import UNREADABLE
from afterstate.errors import OutageError
from afterstate.skyrl import write_dataset
from conftest import VAULT, serving
from scripted_text import (
    CRASH,
    DONE,
    EGGS,
    IDLE,
    MALFORMED,
    MILK,
    PLAIN,
    SOLVE,
    WRONG,
    assert_no_session_is_open,
    script_of,
    solved_tasks,
    written,
)
from skyrl_gym.metrics import aggregate_for_environment


@pytest.fixture(scope="module")
def url():
    with serving(VAULT, "travel", "retail") as server:
        yield server.url
        assert_no_session_is_open(server.url)


@pytest.fixture
def start(url, tmp_path):
    """Makes the environment as SkyRL does, from a row of a file."""

    def started(row, max_turns=100, **config):
        write_dataset([row], tmp_path / "rows.parquet")
        [record] = pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist()
        extras = record | {"max_turns": max_turns}
        env = skyrl_gym.make(record["env_class"], env_config={"url": url} | config, extras=extras)
        return env, env.init(record["prompt"])[0]

    return started


def play(env, script):
    steps = [env.step(text) for text in script]
    assert [step["done"] for step in steps] == [False] * (len(script) - 1) + [True]
    return sum(step["reward"] for step in steps), [message for step in steps for message in step["observations"]]


def test_each_row_has_its_own_tools_and_the_solution_gets_1_and_doing_nothing_0(url, start):
    metrics, user_turns = [], 0
    for row, conversation in solved_tasks(url):
        env, (system, request) = start(row)
        listed = system["content"].split("<tools>\n")[1].split("\n</tools>")[0].splitlines()
        names = [json.loads(line)["function"]["name"] for line in listed]
        assert ("book_flight" in names, "read_documents" in names) == (row["scenario"] == "travel", row["level"] == 3)
        reward, read = play(env, script_of(conversation))
        expected = [message["content"] for message in conversation if message["role"] in ("user", "tool")]
        assert (reward, [message["content"] for message in [request, *read]]) == (1, expected)
        user_turns += sum(message["role"] == "user" for message in read)
        metrics.append(env.get_metrics())
    assert user_turns > 0
    idle, _ = start(PLAIN)
    assert play(idle, IDLE)[0] == 0
    means = aggregate_for_environment("afterstate", [*metrics, idle.get_metrics()])
    assert (means["afterstate/state_mean"], means["afterstate/masked_mean"]) == (8 / 9, 0)


@pytest.mark.parametrize("text", [*MALFORMED.values(), *WRONG.values()], ids=[*MALFORMED, *WRONG])
def test_a_bad_call_gets_an_error_and_the_episode_goes_on(start, text):
    reward, read = play(start(PLAIN)[0], [text, *SOLVE])
    assert (reward, read[0]["role"], read[0]["content"] == UNREADABLE) == (1, "tool", text in MALFORMED.values())
    assert read[0]["content"].encode()


def test_a_thought_is_neither_heard_nor_run_and_a_turn_may_hold_several_calls(start):
    thought = f"<think>{written('crash')} <DONE></think>"
    assert play(start(PLAIN)[0], [thought + MILK + EGGS, DONE])[0] == 1


def test_an_episode_that_is_out_of_turns_or_closed_early_is_graded_as_it_stands(start):
    assert play(start(PLAIN, max_turns=2)[0], [MILK, EGGS])[0] == 1
    env, _ = start(PLAIN, reward="progress")
    env.step(MILK)
    env.close()
    assert env.get_metrics()["afterstate/progress_mean"] == 0.5


def test_an_outage_raises_at_any_point_and_has_no_reward(start):
    with serving(VAULT) as server:
        crashed, cut = (start(PLAIN, url=server.url, patience=0)[0] for _ in range(2))
        with pytest.raises(OutageError):
            play(crashed, CRASH)
        cut.step(MILK)
    with pytest.raises(OutageError):
        cut.step(EGGS)
    with pytest.raises(OutageError):
        start(PLAIN, url=server.url, patience=0)
    assert crashed.get_metrics() == cut.get_metrics() == {"afterstate/masked_mean": 1}


def test_files_of_any_rows_have_the_same_columns(url, tmp_path):
    choices = [[PLAIN | {"family": None}], task_rows(url, mix={"travel": 1}, level=[0, 2], size=2, opening=True)]
    for at, rows in enumerate(choices):
        write_dataset(rows, tmp_path / f"new/{at}.parquet")
    joined = pyarrow.concat_tables(pyarrow.parquet.read_table(path) for path in sorted(tmp_path.glob("new/*")))
    assert joined["data_source"].to_pylist() == ["vault", "travel", "travel-l2"]


def test_the_operators_mistakes_are_named(url, start, tmp_path):
    with pytest.raises(ValueError, match="no rows"):
        write_dataset([], tmp_path / "none.parquet")
    with pytest.raises(ValueError, match="Row 0 names no task"):
        start({"scenario": "travel"})
    with pytest.raises(ValueError, match="afterstate.url"):
        start(PLAIN, url=None)
    with pytest.raises(ValueError, match="write_dataset"):
        skyrl_gym.make("afterstate", env_config={"url": url}, extras=PLAIN)
