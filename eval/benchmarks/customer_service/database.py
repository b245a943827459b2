"""One trial's copy of a domain's tables, and the tools that read and write it."""

import hashlib
import json

from eval.benchmarks.customer_service.domain import Action, Domain
from eval.benchmarks.customer_service.effects import WRITES, Impossible, Tables


class Database:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.tables: Tables = {
            name: {key: dict(zip(t.columns, row, strict=True)) for key, row in t.rows.items()}
            for name, t in domain.tables.items()
        }
        self.read: set[int | str] = set()  # no two tables share a key
        self.written: list[Action] = []

    def run(self, action: Action) -> str:
        """The record that was read or changed. Raises Impossible."""
        given = dict(zip(self._domain.tools[action.tool].takes, action.arguments, strict=True))
        for name, value in given.items():
            if name in self.tables and value not in self.tables[name]:
                raise Impossible(f"there is no {name} {value}")
        if action.tool in WRITES:
            table, key = WRITES[action.tool](self.tables, **given)
            self.written.append(action)
            return f"Done. {self._shown(table, key)}"
        ((table, key),) = given.items()
        self.read.add(key)
        return self._shown(table, key)

    def _shown(self, table: str, key: int | str) -> str:
        fields = [f"{column} {value}" for column, value in self.tables[table][key].items()]
        if table == self._domain.callers:
            for name, records in self._domain.tables.items():
                if table in records.columns:
                    own = [str(k) for k, row in self.tables[name].items() if row[table] == key]
                    fields.append(f"{name}s {' '.join(own) or 'none'}")
        return f"{table} {key}: {', '.join(fields)}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.tables, sort_keys=True).encode()).hexdigest()
