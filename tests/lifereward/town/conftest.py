import pytest

from tests.commands import succeed
from tests.pages import hamlet_settings


@pytest.fixture(scope="session")
def hamlet(tmp_path_factory):
    return hamlet_settings(tmp_path_factory.mktemp("hamlet"))


@pytest.fixture(scope="session")
def recorded(hamlet, tmp_path_factory):
    """Two days of the hamlet. Tests only read it."""
    run = tmp_path_factory.mktemp("recorded") / "run"
    succeed("simulate", "--config", "party", *hamlet, "wandb.mode=disabled", "--out", run)
    return run
