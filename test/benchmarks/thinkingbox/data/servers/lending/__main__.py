"""A lending desk, built the way ThinkingBox servers are: state in globals, and a golden state to compare with."""

import copy
import hashlib
import json
import os
import random
import threading
from types import SimpleNamespace
from typing import Annotated

import typesense
from fastmcp import FastMCP
from pydantic import BaseModel


class UnstableField:
    pass


class Loan(BaseModel):
    id: str
    title: str
    note: Annotated[str, UnstableField()]

    def get_id(self):
        return self.id


sandbox_system = SimpleNamespace(db=SimpleNamespace(_model_cls_to_stem={Loan: "loans"}))
server = FastMCP("lending")
state = {"loans": [], "receipts": []}
start = {}
random.seed(7)
if os.environ.get("LENDING_THREAD"):
    threading.Thread(target=threading.Event().wait, daemon=True).start()


def add(tables, tool, arguments):
    table, prefix = {"lend": ("loans", "LN"), "write_receipt": ("receipts", "RC")}[tool]
    tables[table].append({"id": f"{prefix}-{len(tables[table]) + 1}", **arguments})
    return json.dumps(tables[table][-1])


def digest(tables):
    stable = {name: [{**row, "note": None} for row in rows] for name, rows in tables.items()}
    return hashlib.sha256(json.dumps(stable, sort_keys=True).encode()).hexdigest()


@server.tool(name="__reserved__init")
def init(config: dict, session_id: str) -> str:
    if config.get("flooded"):
        return json.dumps({"status": "error", "message": "the branch is flooded"})
    search = typesense.Client({"api_key": "built-in", "nodes": [{"host": "127.0.0.1", "port": 1, "protocol": "http"}]})
    search.collections.create({"name": session_id, "fields": []})
    for source, text in config["leaflets"].items():
        search.collections[session_id].documents.create({"source": source, "text": text})
    start.update(config=config, search=search, collection=session_id, state=copy.deepcopy(state))
    return json.dumps({"status": "ok", "branch": os.environ["BRANCH"]})


@server.tool(name="__reserved__geteffects")
def effects() -> str:
    golden = copy.deepcopy(start["state"])
    for step in start["config"].get("golden_test_case", {}).get("tool_interactions", []):
        add(golden, step["tool"], {"note": "", **step["parameters"]})
    states = {"initial_db_state": start["state"], "result_db_state": state, "golden_db_state": golden}
    hashes = {"result_db_hash": digest(state), "golden_db_hash": digest(golden)}
    return json.dumps({**states, **hashes, "fines": start["config"]["fines"]})


@server.tool
def lend(title: str, note: str = "") -> str:
    """Lends a book."""
    print("A server may print.", flush=True)
    return add(state, "lend", {"title": title, "note": note})


@server.tool
def write_receipt(loan_ids: str, reader: str) -> str:
    """Writes a receipt for loans, given as ids with commas between them."""
    return add(state, "write_receipt", {"loan_ids": loan_ids, "reader": reader, "note": ""})


@server.tool
def search_leaflets(query: str) -> str:
    """Names the leaflets, the best first."""
    searches = {"searches": [{"q": query, "query_by": "embedding,text"}]}
    found = start["search"].multi_search.perform(searches, {"collection": start["collection"], "group_by": "source"})
    return json.dumps([group["hits"][0]["document"]["source"] for group in found["results"][0]["grouped_hits"]])


@server.tool
def closing_time(day: str) -> str:
    """Gives the closing time."""
    return json.dumps({"hour": 18}) if day != "Sunday" else "closed"


@server.tool
def fetch_librarian() -> str:
    """Hands the reader over."""
    return "{}"


@server.tool
def back_office(action: str, slip: dict | None = None) -> str:
    """Tells about this process, reads a slip back, ends the process, or never returns."""
    if action == "read":
        return repr(slip)
    if action == "crash":
        os._exit(1)
    if action == "hang":
        return str(9**9**9**9)
    return json.dumps(
        {"pid": os.getpid(), "parent": os.getppid(), "variables": list(os.environ), "draw": random.random()}
    )


@server.tool
def burn_books() -> str:
    """No scenario lists this."""
    return "{}"


if __name__ == "__main__":
    server.run(transport="stdio", show_banner=False)
