"""A clinic's front desk as an MCP server. It knows nothing of afterstate: all it needs is DATABASE_URL."""

import json
import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

Row = dict[str, Any]
Query = Callable[..., list[Row]]

URL = os.environ["DATABASE_URL"]
IS_SQLITE = URL.startswith("sqlite:///")
READS = {"readOnlyHint": True}

server = FastMCP("clinic")


def connect() -> Any:  # noqa: ANN401
    if not IS_SQLITE:
        import psycopg

        return psycopg.connect(URL)
    connection = sqlite3.connect(URL.removeprefix("sqlite:///"))
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


@contextmanager
def transaction() -> Iterator[Query]:
    """Gives a function that runs one statement and returns its rows."""
    with closing(connect()) as connection:

        def query(sql: str, *values: object) -> list[Row]:
            cursor = connection.execute(sql if IS_SQLITE else sql.replace("?", "%s"), values)
            names = [column[0] for column in cursor.description or []]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

        yield query
        connection.commit()


def one(rows: list[Row], missing: str) -> Row:
    if not rows:
        raise ToolError(missing)
    return rows[0]


def audit(query: Query, action: str) -> None:
    query("INSERT INTO audit_log (action) VALUES (?)", action)


@server.tool(annotations=READS)
def list_doctors() -> list[Row]:
    """Lists the doctors, with their specialities and fees."""
    with transaction() as query:
        return query("SELECT * FROM doctors ORDER BY id")


@server.tool(annotations=READS)
def find_patients(name: str) -> list[Row]:
    """Finds the patients whose name holds this text."""
    with transaction() as query:
        return query("SELECT id, name, born FROM patients WHERE lower(name) LIKE ? ORDER BY id", f"%{name.lower()}%")


@server.tool(annotations=READS)
def list_appointments(patient_id: int) -> list[Row]:
    """Lists a patient's appointments."""
    with transaction() as query:
        return query("SELECT * FROM appointments WHERE patient_id = ? ORDER BY starts_at", patient_id)


@server.tool
def add_patient(name: str, born: str) -> Row:
    """Registers a new patient. `born` is a date such as 1990-05-31."""
    meta = json.dumps({"source": "desk", "request_id": str(uuid.uuid4())})
    with transaction() as query:
        audit(query, "add_patient")
        return query("INSERT INTO patients (name, born, meta) VALUES (?, ?, ?) RETURNING id", name, born, meta)[0]


@server.tool
def book(patient_id: int, doctor_id: int, starts_at: str) -> Row:
    """Books an appointment and raises its invoice. `starts_at` is a time in UTC such as 2026-03-09T10:00:00Z."""
    with transaction() as query:
        one(query("SELECT id FROM patients WHERE id = ?", patient_id), f"There is no patient {patient_id}.")
        doctor = one(query("SELECT fee FROM doctors WHERE id = ?", doctor_id), f"There is no doctor {doctor_id}.")
        taken = "SELECT id FROM appointments WHERE doctor_id = ? AND starts_at = ? AND status = 'booked'"
        if query(taken, doctor_id, starts_at):
            raise ToolError("The doctor is not free then.")
        insert = "INSERT INTO appointments (patient_id, doctor_id, starts_at) VALUES (?, ?, ?) RETURNING id"
        [appointment] = query(insert, patient_id, doctor_id, starts_at)
        query("INSERT INTO invoices (appointment_id, amount) VALUES (?, ?)", appointment["id"], doctor["fee"])
        audit(query, "book")
        return appointment


@server.tool
def cancel(appointment_id: int) -> Row:
    """Cancels an appointment, and withdraws its invoice unless that is paid."""
    with transaction() as query:
        update = "UPDATE appointments SET status = 'cancelled' WHERE id = ? AND status = 'booked' RETURNING id, status"
        appointment = one(query(update, appointment_id), f"There is no booked appointment {appointment_id}.")
        query("DELETE FROM invoices WHERE appointment_id = ? AND NOT paid", appointment_id)
        audit(query, "cancel")
        return appointment


@server.tool
def set_cover(patient_id: int, insurer: str, member_number: int) -> Row:
    """Records a patient's member number with an insurer, in place of any earlier one."""
    with transaction() as query:
        one(query("SELECT id FROM patients WHERE id = ?", patient_id), f"There is no patient {patient_id}.")
        audit(query, "set_cover")
        upsert = """INSERT INTO cover (patient_id, insurer, member_number) VALUES (?, ?, ?)
            ON CONFLICT (patient_id, insurer) DO UPDATE SET member_number = excluded.member_number RETURNING *"""
        return query(upsert, patient_id, insurer, member_number)[0]


if __name__ == "__main__":
    server.run(show_banner=False)
