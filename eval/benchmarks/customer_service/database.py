"""One trial's copy of a domain's tables, and the tools that read and write it."""

import hashlib
import json

from eval.benchmarks.customer_service.domain import Action, Domain
from eval.benchmarks.customer_service.effects import WRITES, Impossible, Tables


class Database:
    """Runs tool calls on a fresh copy of a domain's tables, and logs its reads and writes."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.tables: Tables = {}
        for name, records in domain.tables.items():
            self.tables[name] = {
                key: dict(zip(records.columns, row, strict=True))
                for key, row in records.rows.items()
            }
        self.read: set[int | str] = set()  # keys alone, since no two tables share one
        self.written: list[Action] = []

    def run(self, action: Action) -> str:
        """Runs a tool call, and returns the record that it read or changed. Raises Impossible."""
        given = dict(zip(self._domain.tools[action.tool].takes, action.arguments, strict=True))
        for name, value in given.items():
            if name in self.tables and value not in self.tables[name]:
                raise Impossible(f"there is no {name} {value}")
        if action.tool in WRITES:
            table, key = WRITES[action.tool](self.tables, **given)
            self.written.append(action)
            return f"Done. {self._describe(table, key)}"
        # A tool that reads has one argument, which is named for its table.
        [(table, key)] = given.items()
        self.read.add(key)
        return self._describe(table, key)

    def _describe(self, table: str, key: int | str) -> str:
        """Returns a record as text. A caller's also lists the keys of the records that they own."""
        fields = [f"{column} {value}" for column, value in self.tables[table][key].items()]
        if table == self._domain.callers:
            for name, records in self._domain.tables.items():
                if table in records.columns:
                    rows = self.tables[name].items()
                    owned = [str(row_key) for row_key, row in rows if row[table] == key]
                    fields.append(f"{name}s {' '.join(owned) or 'none'}")
        return f"{table} {key}: {', '.join(fields)}"

    @property
    def digest(self) -> str:
        """A hash of all tables, by which two databases are compared."""
        return hashlib.sha256(json.dumps(self.tables, sort_keys=True).encode()).hexdigest()
