"""256 rollouts in groups of 8, with the server killed when each is half played."""

import asyncio
import multiprocessing
import os
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
import ray
from afterstate import task_rows
from batch import Holder, first_half, group, second_half
from conftest import port_of, serving
from solutions import solutions, turns_of

SCENARIOS = ("travel", "retail")


class Restarting(ExitStack):
    def start(self, port=0):
        self.server = self.enter_context(serving(*SCENARIOS, port=port))
        self.url = self.server.url

    def restart(self):
        """Returns while the server is still down."""
        self.close()
        self.starting = threading.Thread(target=self.start, args=[port_of(self.server)])
        self.starting.start()


@pytest.fixture(scope="module")
def server():
    with Restarting() as restarting:
        restarting.start()
        yield restarting


@pytest.fixture(scope="module")
def groups(server):
    """A group's rollouts stop at eight points of the solution, so their rewards differ."""
    known = solutions(SCENARIOS, (0, 2), 8)
    rows = task_rows(server.url, mix=dict.fromkeys(SCENARIOS, 1), level=[0, 2], size=32)
    scripts = [turns_of(known[row["test_uid"]]) for row in rows]
    return [
        [(server.url, row, turns[: len(turns) * share // 8]) for share in range(1, 9)]
        for row, turns in zip(rows, scripts, strict=True)
    ]


def rests(chats, own):
    return [(chat, turns) for chat, (_, _, turns) in zip(chats, own, strict=True)]


def under_asyncio(groups, interrupt):
    async def batch():
        rollouts = [each for own in groups for each in own]
        chats = await asyncio.gather(*(first_half(*each) for each in rollouts))
        interrupt()
        return await asyncio.gather(*(second_half(*each) for each in rests(chats, rollouts)))

    return asyncio.run(batch())


def under_processes(groups, interrupt):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        chats = list(pool.map(group, [first_half] * len(groups), groups))
        interrupt()
        ends = pool.map(group, [second_half] * len(groups), map(rests, chats, groups))
        return [each for own in ends for each in own]


def under_ray(groups, interrupt):
    """Half of the groups stay in an actor, and the others move from task to task."""
    held, moving = [each for own in groups[:16] for each in own], groups[16:]
    ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=2**27)
    try:
        holder, task = ray.remote(Holder).remote(), ray.remote(group)
        begun = holder.begin.remote(held)
        chats = ray.get([task.remote(first_half, own) for own in moving])
        ray.get(begun)
        interrupt()
        ended = holder.end.remote([turns for _, _, turns in held])
        ends = ray.get([ended, *(task.remote(second_half, own) for own in map(rests, chats, moving))])
        return [each for own in ends for each in own]
    finally:
        ray.shutdown()


@pytest.fixture(scope="module")
def undisturbed(groups):
    ends = under_asyncio(groups, lambda: None)
    rewards = [last.reward for last, _ in ends]
    assert len(rewards) == 256 and set(rewards[7::8]) == {1}
    assert None not in rewards and len(set(rewards)) > 2
    return ends


@pytest.fixture(autouse=True)
def ray_at_home(tmp_path, monkeypatch):
    """Even with its reports off, Ray asks the clouds' metadata addresses where it runs, unless this file tells it."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(Path(__file__).parent), *sys.path]))


@pytest.mark.parametrize("run", [under_asyncio, under_processes, under_ray])
def test_a_batch_gets_the_same_rewards_and_messages_through_a_restart(server, groups, undisturbed, run):
    before = server.server
    ends = run(groups, server.restart)
    server.starting.join()
    assert before.returncode == -9 and server.server is not before
    assert ends == undisturbed
