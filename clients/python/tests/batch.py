"""The halves of a rollout, as functions that another process can import."""

import asyncio

from afterstate import AsyncChat


async def first_half(url, row, turns):
    chat = AsyncChat(url, reward="progress")
    await chat.reset(row)
    for message in turns[: len(turns) // 2]:
        await chat.step(message)
    return chat


async def second_half(chat, turns):
    for message in turns[len(turns) // 2 :]:
        await chat.step(message)
    return await chat.finish(), chat.messages


async def _together(half, arguments):
    return await asyncio.gather(*(half(*each) for each in arguments))


def group(half, arguments):
    return asyncio.run(_together(half, arguments))


class Holder:
    """A Ray actor, which keeps its episodes and their sockets."""

    async def begin(self, arguments):
        self.chats = await _together(first_half, arguments)

    async def end(self, turns):
        return await _together(second_half, zip(self.chats, turns, strict=True))
