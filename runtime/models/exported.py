"""`lifereward.json`: the file in which an exported model names its base."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from runtime.config.settings import RoleSettings
from runtime.errors import BadInput
from runtime.models.files import EXPORT_FILE
from runtime.models.snapshot import snapshot_digests
from runtime.store.files import read_json, write_json
from runtime.store.stamps import changed_keys

EXPORT_VERSION = 1
TEMPLATE_FILE = "chat_template.jinja"


@dataclass(frozen=True)
class ExportedBase:
    """The model that an export was trained from."""

    model: str  # a Hub name, or a folder
    revision: str | None  # the Hub's commit; None for a folder
    digests: dict[str, str]
    template_replaced: bool  # whether the run had a template of its own, which the export has too

    @classmethod
    def of(cls, policy: RoleSettings) -> Self:
        from runtime.models.sources import revision  # imports transformers

        digests = snapshot_digests(policy)
        if policy.chat_template:
            del digests["template"]
        return cls(policy.model, revision(policy.model), digests, bool(policy.chat_template))

    def write(self, folder: Path, export: Path) -> None:
        """Writes the file into `folder`, which is to become `export`."""
        model = self.model if self.revision else _way_to(Path(self.model), export.resolve())
        base = asdict(self) | {"model": model}
        write_json(folder / EXPORT_FILE, {"version": EXPORT_VERSION, "base": base})

    @classmethod
    def read(cls, policy: RoleSettings) -> Self | None:
        """Returns the base of the policy's model, or None if that is no export."""
        file = _file_of(policy, EXPORT_FILE)
        if file is None:
            return None
        match read_json(file, EXPORT_VERSION).get("base"):
            case {
                "model": str(model),
                "revision": str() | None as revision,
                "digests": dict(digests),
                "template_replaced": bool(template_replaced),
            } if model:
                where = model if revision else os.path.normpath(file.parent / model)
                return cls(where, revision, digests, template_replaced)
        raise BadInput(f"{file}: doesn't name a base. Restore the file.")

    def template(self, policy: RoleSettings) -> Path | None:
        """Returns the chat template that the base had in the run, if it wasn't its own."""
        return _file_of(policy, TEMPLATE_FILE) if self.template_replaced else None

    def check(self, found: RoleSettings) -> None:
        """Refuses a role whose model can't be loaded, or isn't this base."""
        if self.revision:
            fix = f"the folder from `hf download {self.model} --revision {self.revision}`"
        else:
            fix = f"the folder of {Path(self.model).name}, as it was in training"
        fix = f"A benchmark needs the base of this export. Set {found.section}.model to {fix}."
        if Path(found.model).is_absolute() and not Path(found.model).is_dir():
            raise BadInput(f"{found.section}.model: there is no folder {found.model}. {fix}")
        try:
            digests = snapshot_digests(found.model_copy(update={"chat_template": None}))
        except BadInput as error:
            raise BadInput(f"{error}\n{fix}") from error
        if changed := changed_keys(self.digests, digests):
            raise BadInput(
                f"{found.section}.model: {found.model} differs from the base in its "
                f"{' and '.join(changed)}. {fix}"
            )


def _file_of(policy: RoleSettings, name: str) -> Path | None:
    if not policy.has_tokenizer:
        return None
    from runtime.models.sources import loading, model_file  # imports transformers

    with loading(policy.model, policy.section):
        return model_file(policy.model, name)


def _way_to(base: Path, export: Path) -> str:
    """Returns the relative path from an export to its base.

    An export gets published. So where that path would spell out all of the base's, or the user's
    home folder, it says instead that the base lies beside the export.
    """
    shared, home = Path(os.path.commonpath([base, export])), Path.home().resolve()
    through_home = base.is_relative_to(home) and not export.is_relative_to(home)
    if shared == shared.parent or through_home:
        return f"../{base.name}"
    return os.path.relpath(base, export)
