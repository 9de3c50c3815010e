import pytest
from afterstate import AfterstateError, environment_factory, task_rows
from afterstate.server import Server


@pytest.fixture
def lending(url):
    return f"{url}/scenarios/lending"


def test_a_server_lists_its_levels_and_their_families(lending):
    levels = Server(lending).levels()
    assert list(levels) == [0, 1, 2, 3, 4, 5]
    assert levels[3] == ["renew", "waive", "lost"]


def test_rows_of_a_level_start_its_tasks_with_its_instructions_and_tools(lending):
    rows = task_rows(lending, "test", level=1, family="lost")
    chosen = [(row["afterstate_level"], row["afterstate_family"], row["index"]) for row in rows]
    assert chosen == [(1, "lost", 0), (1, "lost", 1)]
    assert "DESK-1" in rows[0]["prompt"][0]["content"]
    environment = environment_factory(lending, level=1)()
    request = environment.reset(**rows[1])
    assert request.startswith("Hello") and "I have lost" in request
    assert "Lost items" in environment.read_documents(codes=["DESK-1"])


def test_a_row_whose_tools_the_class_lacks_is_refused(lending):
    with pytest.raises(ValueError, match="level 2, and this environment has the tools of level 0"):
        environment_factory(lending)().reset(**task_rows(lending, level=2, size=1)[0])


def test_a_datasets_own_level_and_family_columns_choose_nothing(lending):
    row = task_rows(lending, size=1)[0]
    environment = environment_factory(lending)()
    assert environment.reset(**row, level=2, family="algebra") == environment.reset(**row)


def test_an_unknown_level_is_refused_with_the_choices(lending):
    with pytest.raises(AfterstateError, match="It has: 0, 1, 2, 3, 4, 5"):
        task_rows(lending, level=6)
