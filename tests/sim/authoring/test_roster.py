import csv
import io
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.errors import BadInput
from sim.authoring.amounts import number
from sim.authoring.roster import read_roster

HEADER = ["name", "age", "job", "description", "savings", "partner", "friends"]
ROWS = [
    ["Zoë Hale", "34", "cook", 'Zoë says "no", often; and means it.', "1200", "Bo", "Cy: -20"],
    ["Bo", "40", "cook", "You hum. Loudly.", "-50", "", ""],
    ["Cy", "16", "pupil", "I draw.", "", "", "Bo; Zoë"],
]
UNTIDY = [
    ["Our cast, by name"],
    [],
    ["Full Name ", "AGE (years)", "Occupation", "Bio", "Savings ($)", "spouse", "Friends", ""],
    ["Zoë Hale", "3.4E+01", "cook", ROWS[0][3], "$1,200", "bo", "Cy (-20)", ""],
    ["", "", "", "", ""],
    [" Bo", "40 years", "Cook.", "You hum.\nLoudly.", "(50)"],
    ["Cy", "16.0", "pupil", "I draw", "n/a", "-", "Bo, Zoë Hale."],
    ["Total", "", "", "", "1.15E+03"],
]


def read(folder, rows, delimiter=",", encoding="utf-8", above=""):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    (folder / "cast.csv").write_bytes((above + text.getvalue()).encode(encoding))
    return read_roster(folder / "cast.csv")


def test_cells_become_fields(tmp_path):
    zoe, bo, cy = read(tmp_path, [HEADER, *ROWS]).world.personas
    assert (zoe.age, zoe.savings, bo.savings, cy.savings) == (34, 1200, -50, 200)
    assert (zoe.partner, bo.partner, zoe.ties["Cy"]) == ("Bo", "Zoë Hale", -20)
    assert set(cy.ties) == {"Bo", "Zoë Hale"}
    assert zoe.about == f"Others describe you like this: {ROWS[0][3]}"
    assert (bo.about, cy.about) == ("You hum. Loudly.", "You describe yourself like this: I draw.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    ("delimiter", "above"), [(",", ""), (";", ""), ("\t", ""), (";", "sep=;\n")]
)
def test_however_it_was_saved(tmp_path, encoding, delimiter, above):
    tidy = read(tmp_path, [HEADER, *ROWS]).world
    assert read(tmp_path, UNTIDY, delimiter, encoding, above).world == tidy


@given(st.integers(-(10**9), 10**9), st.sampled_from([",.", ".,", "\u00a0,", "'."]), st.booleans())
def test_money_in_any_locale(cents, marks, whole):
    amount = cents // 100 if whole else cents / 100
    text = f"{amount:,.{0 if whole else 2}f}".translate(str.maketrans(",.", marks))
    assert number(f"{text} €", "savings") == number(f"${text}", "wage") == amount


@pytest.mark.parametrize(
    "cell", ["£1,200", "฿1,200", "\u20a8 1200", "US$1.2k", "1.200 EUR", "CHF 1'200", "1200 usd"]
)
def test_a_currency_is_a_sign_or_a_code(cell):
    assert number(cell, "savings") == number(f"{cell} a day", "wage") == 1200
    with pytest.raises(ValueError, match="not a number"):
        number(cell, "age")


@pytest.mark.parametrize("field", ["age", "savings"])
@pytest.mark.parametrize(
    "cell",
    [
        *("#DIV/0!", "under 18", "<18", "30-40", "1.5 million", "inf", "5 grand", "2 mil"),
        *("200 in debt", "OWES 200", "6 months", "30s"),
        *("2 MIL", "5 M$", "50 gold", "50 dollars"),
    ],
)
def test_what_only_holds_a_number_is_not_read_as_one(cell, field):
    with pytest.raises(ValueError, match="not a number"):
        number(cell, field)


@pytest.mark.parametrize(
    ("about", "age"),
    [
        ("Cy cares for her 3-year-old son", 35),
        ("Cy has a 9 year old dog", 35),
        ("Cy is a mother of 3-year-old twins", 35),
        ("Cy's 9 year old dog bites", 35),
        ("Cy has a son, aged 4, and a cat", 35),
        ("Mr. Cy is 70 years old", 70),
        ("Cy Lund, 41, has a 9-year-old dog", 41),
        ("I'm a shy 19-year-old.", 19),
        ("她今年16岁。", 16),
    ],
)
def test_only_their_own_age_is_read_from_a_description(tmp_path, about, age):
    assert read(tmp_path, [["name", "bio"], ["Cy Lund", about]]).world.personas[0].age == age


@pytest.mark.parametrize(
    ("cell", "kind", "text"),
    [
        (
            "Paris is where I want to live",
            "career",
            "make this come true: Paris is where you want to live",
        ),
        ("A house by the sea", "career", "make this come true: a house by the sea"),
        ("Repay what I owe my aunt", "career", "repay what you owe your aunt"),
        ("Outwit the mayor", "career", "outwit the mayor"),
        ("Open a fitting room", "career", "open a fitting room"),
        ("I want to pay back my sister.", "savings", "pay back your sister"),
        ("Get fit", "fitness", "get fit"),
    ],
)
def test_a_goal_keeps_its_meaning(tmp_path, cell, kind, text):
    goal = read(tmp_path, [["name", "bio", "goal"], ["A", "B", cell]]).world.personas[0].goal
    assert (goal.kind, goal.text) == (kind, text)


def test_a_unit_in_a_heading_is_applied(tmp_path):
    header = ["name", "bio", "Age (months)", "Wage [per hour]", "Savings ($k)"]
    world = read(tmp_path, [header, ["A", "B", "300", "$15", "1.2"]]).world
    assert (world.personas[0].age, world.jobs[0].wage, world.personas[0].savings) == (25, 120, 1200)


@pytest.mark.parametrize(
    ("heading", "cell", "cause"),
    [
        ("Savings (lakh)", "2", "'lakh' is no unit of savings"),
        ("Savings ($k)", "2k", "has a unit, and so has its heading"),
        ("Skills (1-10)", "baking: 8", "out of 100"),
        ("Skills", "baking: 0.8", "may be a share of 1"),
        *(("Skills", cell, "is unclear") for cell in ("Formula 1", "baking 80 chess 10")),
        ("Savings (k)", "2.125", "may have decimals or thousands"),
        ("Knows (dislikes)", "Bo", "may list enemies"),
        ("Skills", "['baking'", "a list in code"),
    ],
)
def test_an_ambiguous_number_is_named(tmp_path, heading, cell, cause):
    with pytest.raises(BadInput, match=f"column '{re.escape(heading)}': .*{cause}"):
        read(tmp_path, [["name", "bio", heading], ["A", "B", cell]])


@pytest.mark.parametrize(
    "cell",
    [
        *("baking: 80\nchess", "- baking = 80\n- chess", "baking 80; chess", "baking (80), chess"),
        *("baking: 80%, chess", "baking - 80 | chess", "baking: 8/10; chess", "baking-80,chess"),
        *("{'baking': 80, 'chess': None}", '["baking: 80", "chess"]'),
    ],
)
def test_skills_however_they_are_listed(tmp_path, cell):
    (ann,) = read(tmp_path, [["name", "bio", "skills"], ["Ann", "B", cell]]).world.personas
    assert ann.skills == {"baking": 80, "chess": 35}


def test_a_number_that_is_no_level_stays_in_a_skill_s_name(tmp_path):
    cell = "baking (5 years); Excel 2019; first aid (level 2): 60; chess (expert)"
    (ann,) = read(tmp_path, [["name", "bio", "Skills (top 4)"], ["Ann", "B", cell]]).world.personas
    assert ann.skills == {
        "baking (5 years)": 35,
        "Excel 2019": 35,
        "first aid (level 2)": 60,
        "chess": 85,
    }


def test_an_age_beyond_the_limit_is_named_as_one(tmp_path):
    with pytest.raises(BadInput, match="row 2, its age: is 300 by the description"):
        read(tmp_path, [["name", "bio"], ["Ysolde", "Ysolde is 300 years old."]])


def test_columns_that_no_field_takes_reach_the_persona(tmp_path):
    header = ["", "id", "name", "bio", "job", "role", "speaking_style", "Secret", "E-mail"]
    row = ["0", "p1", "Ann", "You bake.", "baker", "villain", "curt", "n/a", "a@example.com"]
    (ann,) = read(tmp_path, [header, row]).world.personas
    assert ann.about == "You bake. Role: villain. Speaking style: curt."


def test_others_are_found_however_they_are_listed(tmp_path):
    rows = [["name", "bio", "family", "ties"], ["Zoë", "Z", "Bo (brother, older)", ""]]
    rows += [["Bo", "B", "", "Cy: \u201320"], ["Cy", "C", "", "Bo and Zoë"]]
    zoe, bo, cy = read(tmp_path, rows).world.personas
    assert (zoe.family, bo.ties["Cy"], set(cy.ties)) == (("Bo",), -20, {"Bo", "Zoë"})


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(BadInput, match=r"cast.csv.*CSV UTF-8"):
        read(tmp_path, [["name", "bio"], ["René", "Cooks"]], encoding=encoding)


def test_savings_are_compressed_where_wages_are_scaled(tmp_path):
    rows = [["name", "bio", "salary", "savings"], ["A", "A", "$52,000", "$85,000"]]
    draft = read(tmp_path, [*rows, ["B", "B", "$48,000", "-$30,000"], ["C", "C", "", ""]])
    assert [persona.savings for persona in draft.world.personas] == [1304, -775, 200]
    assert "A (85000 to 1304)" in " ".join(draft.notices)


def test_a_name_and_a_description_are_enough_to_simulate(cli):
    Path("a.csv").write_text("Name,About,Email\nAnn,A 12-year-old poet.,x\nBo,He fishes.,y\n")
    notices = " ".join(cli("world", "import", "a.csv", "--out", "w", "--json").json["notices"])
    assert "Columns left out: Email" in notices and "No age, so 35: Bo" in notices
    assert "never anyone's partner: Ann" in notices
    settings = ("world.name=w", "world.agents=2", "policy.engine=random", "wandb.mode=disabled")
    assert cli("simulate", *settings, "--json").json["agents"] == 2
    assert "never overwritten" in cli("world", "import", "a.csv", "--out", "w").refusal


def test_yearly_salaries_keep_their_proportions(tmp_path):
    rows = [["name", "bio", "job", "salary"], *([n, n, n, f"{20 * len(n)}k"] for n in ("A", "BB"))]
    assert [job.wage for job in read(tmp_path, rows).world.jobs] == [37, 73]


def test_every_fault_is_named_by_row_and_column(tmp_path):
    rows = [["Name", "Age", "Bio", "Spouse"], ["Ann", "30-40", "A."], [], ["Ann", "200", ""]]
    rows += [["Cy", "15", "C.", "Di"], ["Di", "20", "D", "", "spilt"]]
    with pytest.raises(BadInput) as refusal:
        read(tmp_path, rows)
    assert [
        line.partition("cast.csv, ")[2].split(":")[0] for line in str(refusal.value).split("\n")
    ] == [
        "row 2, column 'Age'",
        *("row 4, column 'Bio'", "row 4, column 'Age'", "row 4, column 'Name'"),
        *("row 5, column 'Spouse'", "row 6", "row 6, column 'Spouse'"),
    ]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "the headings or keys"),
        (b"who,what\nAnn,x", "closest are: who, what"),
        (b'name,bio\nAnn,"open\nBo,x\n', "row 2: not valid CSV"),
        (b'name,bio,job\nAnn,"No,baker\nBo,6\'2",cook\n', "row 2: not valid CSV"),
        pytest.param(b"name,bio\nA," + b"a" * 200_000, "row 2: a cell has more than", id="cell"),
        pytest.param(
            b'name,bio,ties\nA,a,"' + b"B," * 60_000 + b'"', "'ties': has more", id="list"
        ),
        ("name,bio\n李明,学生".encode("gbk"), "line 2: not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(tmp_path, raw, cause):
    (tmp_path / "a.csv").write_bytes(raw)
    with pytest.raises(BadInput, match=f"a.csv.*{cause}"):
        read_roster(tmp_path / "a.csv")
