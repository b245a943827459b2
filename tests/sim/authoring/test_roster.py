import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.errors import BadInput
from sim.authoring.roster import read_roster
from sim.authoring.sheets import number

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
    [" Bo", "40 years", "Cook", "You hum.\nLoudly.", "(50)"],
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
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
    assert number(f"{text} €") == number(f"${text}") == amount


@pytest.mark.parametrize("cell", ["#DIV/0!", "under 18", "<18", "30-40", "1.5 million", "inf"])
def test_what_only_holds_a_number_is_not_read_as_one(cell):
    with pytest.raises(ValueError, match="not a number"):
        number(cell)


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
        (b"", "needs a row of headings"),
        (b"who,what\nAnn,x", "needs a row of headings"),
        (b'name,bio\nAnn,"open\nBo,x\n', "row 2: not valid CSV"),
        ("name,bio\n李明,学生".encode("gbk"), "line 2: not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(tmp_path, raw, cause):
    (tmp_path / "a.csv").write_bytes(raw)
    with pytest.raises(BadInput, match=f"a.csv.*{cause}"):
        read_roster(tmp_path / "a.csv")
