import pytest

from runtime.errors import BadInput
from runtime.llm.templates import Templates
from sim.worlds.world import Goal


@pytest.fixture
def render(tmp_path):
    def run(source, text="save"):
        (tmp_path / "own.jinja").write_text(source)
        goal = Goal(kind="savings", text=text)
        return Templates([tmp_path], None, "prompts").render("own", goal=goal, folder=tmp_path)

    return run


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ goal.__class__.__mro__ }}", "unsafe"),
        ("{{ '{0.__class__.__mro__}'.format(goal) }}", "unsafe"),
        ("{{ goal.parse_file(folder ~ '/private.json').text }}", "unsafe"),
        ("{{ (goal | attr('parse_file'))(folder ~ '/private.json').text }}", "unsafe"),
        ("{{ folder.joinpath('private.json').read_text() }}", "unsafe"),
        ("{% include folder ~ '/private.json' %}", "can't be filled in"),
        pytest.param("{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}", "too deeply", id="deep"),
    ],
)
def test_a_template_reaches_no_file_and_no_code(render, tmp_path, source, cause):
    (tmp_path / "private.json").write_text('{"kind": "career", "text": "private"}')
    with pytest.raises(BadInput, match=f"own.jinja: .*{cause}"):
        render(source)


def test_an_override_of_trusted_templates_is_sandboxed(tmp_path):
    for folder, source in (("ours", "Hello"), ("theirs", "{{ ''.__class__.__mro__ }}")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "own.jinja").write_text(source)
    templates = Templates([tmp_path / "ours"], tmp_path / "theirs", "prompts", trusted=True)
    with pytest.raises(BadInput, match="unsafe"):
        templates.render("own")


def test_what_is_filled_in_is_no_template(render):
    assert render("{{ goal.text }}", "{{ 6 * 7 }} {% raw") == "{{ 6 * 7 }} {% raw"
