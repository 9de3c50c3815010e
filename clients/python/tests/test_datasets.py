import pickle
import random
from collections import Counter

import pytest
from afterstate import AfterstateError, Chat, Curriculum, Server, environment_factories, environment_factory, task_rows
from conftest import ROOT

MIX = {"lending": 3, "desk": 1}


@pytest.fixture
def lending(url):
    return f"{url}/scenarios/lending"


def test_a_server_lists_its_scenarios_and_their_levels_and_families(lending):
    assert Server(lending).scenarios() == ["vault", "travel", "desk", "lending"]
    levels = Server(lending).levels()
    assert list(levels) == [0, 1, 2, 3, 4, 5]
    assert levels[3] == ["renew", "waive", "lost"]


def test_rows_of_a_level_start_its_tasks_with_its_instructions_and_tools(lending):
    rows = task_rows(lending, "test", level=1, family="lost")
    chosen = [(row["scenario"], row["level"], row["family"], row["index"]) for row in rows]
    assert chosen == [("lending", 1, "lost", 0), ("lending", 1, "lost", 1)]
    assert "DESK-1" in rows[0]["prompt"][0]["content"]
    environment = environment_factory(lending, level=1)()
    request = environment.reset(**rows[1])
    assert request.startswith("Hello") and "I have lost" in request
    assert "Lost items" in environment.read_documents(codes=["DESK-1"])


def test_every_stretch_of_a_mix_is_in_proportion_and_pages_join_up(url):
    rows = task_rows(url, mix=MIX | {"travel": 0}, size=400)
    assert len({row["test_uid"] for row in rows}) == 400
    assert all(row["test_uid"].startswith(f"{row['scenario']}:") for row in rows)
    for at in range(0, 390, 7):
        assert Counter(row["scenario"] for row in rows[at : at + 8]) == {"lending": 6, "desk": 2}
    assert task_rows(url, mix=MIX, start=123, size=50) == rows[123:173]


def test_a_scenario_that_runs_out_leaves_the_rest_to_the_others(url):
    rows = task_rows(url, "validation", mix={"desk": 5, "travel": 1})
    sizes = {name: Server(url).at(name).num_tasks("validation") for name in ("desk", "travel")}
    assert Counter(row["scenario"] for row in rows) == sizes


def test_levels_and_families_share_equally_and_every_row_knows_its_family(lending):
    rows = task_rows(lending, level=[1, 4], family=["lost", "waive"], size=40)
    assert set(Counter((row["level"], row["family"]) for row in rows).values()) == {10}
    unchosen = task_rows(lending, level=1, size=30, opening=True)
    assert {row["family"] for row in unchosen} == {"renew", "waive", "lost"}
    for row in unchosen:
        assert ("I have lost" in row["messages"][-1]["content"]) == (row["family"] == "lost")


def test_a_row_always_plays_its_own_scenario(url):
    rows = task_rows(url, mix={"lending": 1, "travel": 1}, level=[0, 2], size=8, opening=True)
    factories = environment_factories(url, rows)
    assert list(factories) == ["lending", "lending-l2", "travel", "travel-l2"]
    with Chat(f"{url}/scenarios/desk/tools") as chat:
        for row in rows:
            by_index = {key: value for key, value in row.items() if key not in ("test_uid", "family")}
            for each in (row, by_index):
                assert (chat.reset(each).messages, chat.tools) == (row["messages"], row["tools"])
                assert factories[row["environment"]]().reset(**each) == row["messages"][-1]["content"]
    by_name = {row["environment"]: row for row in rows}
    with pytest.raises(ValueError, match="of travel, and this environment plays lending"):
        factories["lending"]().reset(**by_name["travel"])
    with pytest.raises(ValueError, match="level 2, and this environment has the tools of level 0"):
        factories["lending"]().reset(**by_name["lending-l2"])


def test_another_datasets_scenario_level_and_family_columns_are_ignored(lending):
    row = task_rows(lending, size=1)[0]
    environment = environment_factory(lending)()
    request = environment.reset(**row)
    assert environment.reset(**row | {"level": 2, "family": "algebra"}) == request
    with pytest.warns(UserWarning, match="family and level and scenario chose nothing"):
        assert environment.reset(prompt=row["prompt"], index=0, scenario="angry", level=2, family="algebra") == request


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"level": 6}, AfterstateError, "It has: 0, 1, 2, 3, 4, 5"),
        ({"level": 1, "family": "lots"}, AfterstateError, "It has: renew, waive, lost"),
        ({"level": 1, "family": ["lost", "lots"]}, ValueError, "'lots'"),
        ({"mix": {"lendng": 1}}, AfterstateError, "no scenario"),
        ({"mix": {"lending": 1, "desk": 1}, "level": 2}, AfterstateError, "desk has no level 2"),
        ({"mix": {}}, ValueError, "one above 0"),
        ({"mix": {"lending": float("nan")}}, ValueError, "weights"),
        ({"level": []}, ValueError, "empty list"),
    ],
)
def test_an_invalid_level_family_or_mix_raises_a_clear_error(lending, options, error, words):
    with pytest.raises(error, match=words):
        task_rows(lending, **options)


@pytest.fixture(scope="module")
def rows(url):
    return task_rows(url, mix={"lending": 3, "travel": 1}, level=[1, 3, 5], size=1200)


def train(curriculum, skill, steps, chance):
    """A learner that always solves the levels below `skill`, never those above it, and that one half the time."""
    for _ in range(steps):
        for row in curriculum.sample(8):
            rate = {-1: 1, 0: 0.5, 1: 0}[(row["level"] > skill) - (row["level"] < skill)]
            curriculum.update(row, [float(chance.random() < rate) for _ in range(8)])


def share(rows, key, value):
    return sum(row[key] == value for row in rows) / len(rows)


def test_a_curriculum_follows_a_learner_up_the_levels_and_keeps_the_mix(rows):
    curriculum, chance = Curriculum(rows), random.Random(1)
    assert share(curriculum.sample(900), "level", 3) == pytest.approx(1 / 3, abs=0.06)
    for skill in (1, 3, 5):
        train(curriculum, skill, 150, chance)
        drawn = curriculum.sample(900)
        assert share(drawn, "level", skill) > 0.7
        assert share(drawn, "scenario", "travel") == pytest.approx(1 / 4, abs=0.06)
        assert len({row["level"] for row in drawn}) == 3


def test_a_curriculum_tells_families_apart_and_learns_nothing_from_masked_rollouts(rows):
    curriculum = Curriculum(row for row in rows if row["environment"] == "lending-l1")
    before = curriculum.weights()
    for row in curriculum.sample(50):
        curriculum.update(row, [1, None, float("nan")])
    assert curriculum.weights() == before
    for row in curriculum.sample(200):
        curriculum.update(row, [0.5, 1 if row["family"] == "lost" else 0.5])
    assert curriculum.weights()["lending", 1, "lost"] > 0.7


def test_a_saved_curriculum_goes_on_as_it_would_have(rows, tmp_path):
    curriculum, resumed, path = Curriculum(rows, seed=7), Curriculum(rows, seed=7), tmp_path / "new/curriculum.json"
    train(curriculum, 3, 20, random.Random(1))
    curriculum.save(path)
    resumed.load(path)
    copy = pickle.loads(pickle.dumps(curriculum))
    assert resumed.sample(100) == copy.sample(100) == curriculum.sample(100)

    saved, state = path.read_text(), resumed.state_dict()
    for damaged in (
        saved[:-20],
        "[]",
        saved.replace('"format": 1', '"format": 2'),
        saved.replace('"drawn": ', '"drawn": -'),
    ):
        path.write_text(damaged)
        with pytest.raises(ValueError, match="curriculum.json"):
            resumed.load(path)
        assert resumed.state_dict() == state


def test_a_curriculum_of_format_1_still_opens():
    kinds = [(0, None), (0, "book"), (2, "change")]
    rows = [{"scenario": "travel", "level": lv, "family": f, "index": at} for lv, f in kinds for at in range(3)]
    curriculum = Curriculum(rows)
    curriculum.load(ROOT / "test/fixtures/formats/curriculum-1.json")
    assert list(curriculum.weights().values()) == pytest.approx([0.1024, 0.0637, 0.8339], abs=1e-4)
    assert [row["index"] for row in curriculum.sample(6)] == [0, 1, 1, 2, 0, 1]
