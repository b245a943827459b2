import base64
import json
from pathlib import Path

import openpyxl
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from runtime.errors import BadInput
from sim.authoring.roster import read_roster

CSV = """name,description,age,job,savings,skills,friends
Ann,You bake.,34,cook,1.2,baking: 80; chess: 10,Bo
Bo,You fish | sing.,40,cook,,,
"""
ANN = {"name": "Ann", "description": "You bake.", "age": 34, "job": "cook", "savings": 1.234}
ANN |= {"skills": {"baking": 80, "chess": 10}, "friends": ["Bo"]}
BO = {"name": "Bo", "description": "You fish | sing.", "age": 40.0, "job": "cook", "skills": None}
MARKDOWN = """# Our cast

| Place | Size |
|---|---|
| mill | 3 |

| name | description | age | job | savings | skills | friends |
|:--|---|--:|---|---|---|---|
| **Ann** | You bake. | 34 | cook | 1.2 | baking: 80<br>chess: 10 | [Bo](#bo) |
| Bo | You fish \\| sing. | 40 | cook |
"""
CARD = {
    "name": "Wenna",
    "description": "{{Char}} mends nets, and owes {{user}} a favour.",
    "personality": "Gruff",
    "first_mes": "",
    "mes_example": "<START>\n<BOT>: Busy.",
    "creator_notes": "Use a low temperature.",
}
WENNA = "Wenna mends nets, and owes a visitor a favour. Gruff. How you talk: Wenna: Busy."


def read(folder, name, text):
    (folder / name).write_text(text)
    return read_roster(folder / name)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def picture(path, **cards):
    chunks = PngInfo()
    for key, card in cards.items():
        chunks.add_text(key, base64.b64encode(json.dumps(card).encode()).decode())
    Image.new("RGB", (2, 2)).save(path, pnginfo=chunks)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps([ANN, BO])),
        ("a.json", json.dumps({"name": "Elm", "about": "A town.", "characters": [ANN, BO]})),
        ("a.json", json.dumps({"version": 3, "all": {"p1": ANN, "p2": BO}})),
        ("a.json", json.dumps({"Ann": ANN, "Bo": {k: v for k, v in BO.items() if k != "name"}})),
        ("a.JSONL", f"{json.dumps(ANN)}\r\n\r\n{json.dumps(BO)}"),
        ("a.md", MARKDOWN),
    ],
)
def test_every_format_gives_the_same_world(tmp_path, name, text):
    assert read(tmp_path, name, text).world == read(tmp_path, "a.csv", CSV).world


def test_one_persona_s_children_are_not_the_cast(tmp_path):
    (ann,) = read(
        tmp_path, "a.json", json.dumps(BO | {"name": "Ann", "children": [BO]})
    ).world.personas
    assert ann.name == "Ann" and "Children: Bo (" in ann.about


def test_a_workbook_with_notes_a_title_and_merged_cells(tmp_path):
    cast = [["Our cast"], [], CSV.split("\n")[0].split(",")]
    cast += [["Ann", "You bake.", 34, "cook", 1.234, "baking: 80\nchess: 10", "Bo"]]
    cast += [["Bo", "You fish | sing.", 40]]
    book = workbook(tmp_path / "a.xlsx", notes=[["To do"], ["Add Cy"]], cast=cast)
    book["cast"].merge_cells("D4:D5")
    book.save(tmp_path / "a.xlsx")
    draft = read_roster(tmp_path / "a.xlsx")
    assert draft.world == read(tmp_path, "a.csv", CSV).world
    assert "Left out: sheet 'notes'." in draft.notices


def test_a_workbook_that_would_lose_cells_is_refused(tmp_path):
    cast = [["name", "bio", "age"], ["Ann", "A", "=2026-1990"]]
    workbook(tmp_path / "a.xlsx", cast=cast)
    with pytest.raises(BadInput, match="sheet 'cast', cell C2: its formula has no saved result"):
        read_roster(tmp_path / "a.xlsx")
    workbook(
        tmp_path / "a.xlsx", one=[["name", "bio"], ["A", "A"]], two=[["name", "bio"], ["B", "B"]]
    )
    with pytest.raises(BadInput, match="sheet 'one' and sheet 'two' could both be meant"):
        read_roster(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "text", ['Ann\t"Big Ann" bakes.\nBo\tB\n', 'Ann\t"Big Ann" bakes.\nBo\t6\'2"\n']
)
def test_between_tabs_a_stray_quotation_mark_is_text(tmp_path, text):
    ann, _ = read(tmp_path, "a.tsv", f"name\tbio\n{text}").world.personas
    assert ann.about.endswith(': "Big Ann" bakes.')
    unclosed = 'name\tbio\tjob\nAnn\t"No.\tcook\nBo\t6\'2"\tcook\n'
    assert len(read(tmp_path, "a.tsv", unclosed).world.personas) == 2


@pytest.mark.parametrize("card", [CARD, {"spec": "chara_card_v2", "name": "Old", "data": CARD}])
def test_a_card_in_json_or_in_a_picture(tmp_path, card):
    picture(tmp_path / "a.png", chara={"name": "Old", "first_mes": ""}, ccv3=card)
    for draft in (read(tmp_path, "a.json", json.dumps(card)), read_roster(tmp_path / "a.png")):
        (wenna,) = draft.world.personas
        assert wenna.about == f"Others describe you like this: {WENNA}"
        assert "Left out: creator_notes." in draft.notices


def test_a_card_s_placeholders_are_filled_in_a_sheet_too(tmp_path):
    (wenna,) = read(tmp_path, "a.csv", "name,bio\nWenna,{{char}} owes {{user}}.").world.personas
    assert wenna.about.endswith(": Wenna owes a visitor.")


def test_a_folder_of_cards_is_imported_and_lived_in(cli):
    (folder := Path("cards")).mkdir()
    picture(folder / "wenna.png", chara=CARD)
    picture(folder / "map.png")
    (folder / "bo.json").write_text(json.dumps(BO))
    imported = cli("world", "import", "cards", "--out", "w", "--json").json
    assert imported["personas"] == 2 and "Left out: map.png, creator_notes." in imported["notices"]
    settings = ("world.name=w", "world.agents=2", "policy.engine=random", "wandb.mode=disabled")
    assert cli("simulate", *settings, "--json").json["agents"] == 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '["Ann"]', "entry 1: is no persona"),
        ("a.json", '[{"name": "A", "bio": "B"}, {"name": "C"}]', "entry 2, column 'bio': is empty"),
        ("a.jsonl", '{"name": "A", "bio": "B"}\n{"name"', "line 2: not valid JSON"),
        ("a.md", "|name|bio|\n|-|-|\n|Ann|this|that|\n", "row 3: has more cells"),
        ("a.md", "|name|bio|\n|-|-|\n|A|a|\n\n|B|b|\n", "row 5: is in no table"),
        ("a.json", '{"name": ["A", "B"], "bio": ["a", "b"]}', "its name has several parts"),
        ("a.md", "Ann bakes.", "the headings or keys"),
        ("a.xlsx", "name,bio", "can't be read as a workbook"),
        ("a.png", "name,bio", "can't be read as a card"),
    ],
)
def test_a_fault_is_named_by_its_place(tmp_path, name, text, cause):
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    ("key", "length", "most"),
    [("name", 61, "60"), ("name", 10**6, "60"), ("description", 10**6, "131,072")],
)
def test_a_cell_past_its_limit_is_refused_by_its_length(tmp_path, key, length, most):
    (tmp_path / "cast.json").write_text(json.dumps([BO, ANN | {key: "A" * length}]))
    cause = f"entry 2, column '{key}': has {length:,} characters, and can have at most {most}."
    with pytest.raises(BadInput, match=cause):
        read_roster(tmp_path / "cast.json")
