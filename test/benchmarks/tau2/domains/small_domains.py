"""Domains written against tau2-bench's interfaces.

`lockers` has one database for both sides, and `heating` one for each. `parcels` stores numbers as they come.
"""

import json
import os

from pydantic import BaseModel
from tau2.data_model.tasks import Task
from tau2.environment.db import DB
from tau2.environment.environment import Environment
from tau2.environment.toolkit import ToolKitBase, ToolType, is_tool
from tau2.registry import registry
from tau2.utils import DATA_DIR

FOLDER = DATA_DIR / "tau2" / "domains"


class Locker(BaseModel):
    locker_id: str
    door: dict


class Rental(BaseModel):
    rental_id: str
    locker_id: str
    keyholders: list[str]
    hours: float
    note: str


class LockersDB(DB):
    lockers: dict[str, Locker]
    rentals: dict[str, Rental]


class LockerTools(ToolKitBase):
    @is_tool(ToolType.READ)
    def free_lockers(self) -> str:
        """Lists the lockers that nobody rents."""
        taken = {rental.locker_id for rental in self.db.rentals.values()}
        return ", ".join(key for key in self.db.lockers if key not in taken)

    @is_tool(ToolType.WRITE)
    def rent(self, locker_id: str, keyholders: list[str], hours: float, note: str) -> str:
        """Rents a locker out."""
        if locker_id not in self.db.lockers:
            raise ValueError("No such locker")
        key = f"R{len(self.db.rentals) + 1}"
        self.db.rentals[key] = Rental(rental_id=key, locker_id=locker_id, keyholders=keyholders, hours=hours, note=note)
        return f"Rented as {key} for {hours} hours."

    @is_tool(ToolType.WRITE)
    def end_rental(self, rental_id: str) -> Rental:
        """Ends a rental."""
        return self.db.rentals.pop(rental_id)

    @is_tool(ToolType.WRITE)
    def configure_door(self, locker_id: str, setting: str, value: str) -> str:
        """Sets a door's setting to a JSON value."""
        self.db.lockers[locker_id].door[json.loads(setting)] = json.loads(value)
        return "Set."

    @is_tool(ToolType.READ)
    def back_office(self, action: str) -> str:
        """Gives the process and its variables, never returns, or dies."""
        while action == "hang":
            pass
        if action == "die":
            os._exit(1)
        return json.dumps({"pid": os.getpid(), "variables": sorted(os.environ)})


class LockerUserTools(ToolKitBase):
    @is_tool(ToolType.WRITE)
    def close_door(self, locker_id: str) -> str:
        """Pushes a door shut."""
        self.db.lockers[locker_id].door["open"] = False
        return "Click."

    @is_tool(ToolType.READ)
    def read_sign(self) -> str:
        """Reads the sign on the wall."""
        return "No animals."


def lockers(db=None, solo_mode=False):
    db = db or LockersDB.load(FOLDER / "lockers/db.json")
    return Environment("lockers", (FOLDER / "lockers/policy.md").read_text(), LockerTools(db), LockerUserTools(db))


class Account(BaseModel):
    account_id: str
    active: bool


class AccountsDB(DB):
    accounts: list[Account] = [Account(account_id="A1", active=True)]


class HomeDB(DB):
    thermostat: dict = {"switched_on": True, "supplied": True}


class AccountTools(ToolKitBase):
    @is_tool(ToolType.WRITE)
    def set_supply(self, active: bool) -> str:
        """Starts or stops the supply."""
        self.db.accounts[0].active = active
        return "Done."

    @is_tool(ToolType.READ)
    def call_engineer(self) -> str:
        """Hands the case over."""
        return "On the way."


class HomeTools(ToolKitBase):
    @is_tool(ToolType.WRITE)
    def switch(self, on: bool) -> str:
        """Switches the thermostat."""
        self.db.thermostat["switched_on"] = on
        return "The radiator is warm." if self.is_warm() else "The radiator is cold."

    def is_warm(self):
        return all(self.db.thermostat.values())


class Heating(Environment):
    def sync_tools(self):
        self.user_tools.db.thermostat["supplied"] = self.tools.db.accounts[0].active


def heating(db=None, solo_mode=False):
    return Heating("heating", "Get the home warm.", AccountTools(db or AccountsDB()), HomeTools(HomeDB()))


class ParcelsDB(DB):
    counter: dict = {}


class ParcelTools(ToolKitBase):
    @is_tool(ToolType.WRITE)
    def post(self, boxes: int, kilos: float, label: dict) -> str:
        """Takes boxes in."""
        self.db.counter |= {"boxes": boxes, "kilos": kilos}
        return ascii([boxes, kilos, label])


class SenderTools(ToolKitBase):
    @is_tool(ToolType.WRITE)
    def pay(self, euros: float) -> str:
        """Puts money on the counter."""
        self.db.counter["euros"] = euros
        return f"Paid {euros}."


def parcels(db=None, solo_mode=False):
    db = db or ParcelsDB()
    return Environment("parcels", "Take parcels in.", ParcelTools(db), SenderTools(db))


def _read(path):
    return json.loads((FOLDER / path).read_text())


def _tasks(domain):
    return lambda task_split_name=None: [Task.model_validate(task) for task in _read(f"{domain}/tasks.json")]


registry.register_domain(lockers, "lockers")
registry.register_tasks(_tasks("lockers"), "lockers", get_task_splits=lambda: _read("lockers/split_tasks.json"))
registry.register_domain(heating, "heating")
registry.register_tasks(_tasks("heating"), "heating")
registry.register_domain(parcels, "parcels")
registry.register_tasks(_tasks("parcels"), "parcels")
