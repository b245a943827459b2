import csv

import pytest

from runtime.errors import BadInput
from sim.authoring.roster import read_roster


def read(folder, *rows, header=("name", "bio", "relationships")):
    with (folder / "cast.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return {persona.name: persona for persona in read_roster(folder / "cast.csv").world.personas}


@pytest.mark.parametrize(
    ("cell", "feeling"),
    [
        *(
            (cell, -35)
            for cell in (
                "Bo (enemy)",
                "Bo: bitter rival",
                "Bo - hates him",
                "[{'name': 'Bo', 'dislike': 80}]",
            )
        ),
        *((cell, -60) for cell in ("Bo -60", "Bo (-60 rival)", "Bo (landlord): \u221260")),
        *((cell, 35) for cell in ("Bo", "Bo (best friend from school)", "['Bo']")),
        ("Bo 60", 60),
        ("Bo (husband)", 65),
        ("[{'name': 'Bo', 'type': 'rival', 'feeling': -10}]", -10),
    ],
)
def test_a_feeling_is_read_from_a_number_or_a_remark(tmp_path, cell, feeling):
    assert read(tmp_path, ["Ann", "A", cell], ["Bo", "B", ""])["Ann"].ties == {"Bo": feeling}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        *((cell, "may be a minus") for cell in ("Bo - 60", "Bo-60", "Bo: - 60")),
        *((f"Bo ({it})", "how they feel") for it in ("former friend", "ex-wife", "Feind")),
        ("Bo (friend and rival)", "how they feel"),
        *((f"Bo ({it})", "how they feel") for it in ("enemy for 10 years", "stole 50 from her")),
        *((cell, "stands for a name") for cell in ("Enemies: Bo", "Bo, enemy", "father: Bo")),
        ("Bo (enemy); Bo: 20", "both liked and disliked"),
        ("Bo (enemy): 80", "a liking for an enemy"),
        ("Cy", "may be Cy Lund or Cy Roe"),
    ],
)
def test_a_tie_that_could_go_either_way_is_named(tmp_path, cell, cause):
    others = [[name, name, ""] for name in ("Bo", "Cy Lund", "Cy Roe")]
    with pytest.raises(BadInput, match=f"row 2, column 'relationships': .*{cause}"):
        read(tmp_path, ["Ann", "A", cell], *others)


def test_every_column_of_ties_counts_and_a_remark_reaches_the_persona(tmp_path):
    header = ("name", "bio", "friends", "knows", "rivals")
    rows = [
        ["Ann", "You bake.", "Bo (mentor)", "Cy; Di", "Di"],
        ["Bo", "B"],
        ["Cy", "C"],
        ["Di", "D"],
    ]
    ann = read(tmp_path, *rows, header=header)["Ann"]
    assert ann.ties == {"Bo": 35, "Cy": 35, "Di": -35}
    assert ann.about == "You bake. Bo: mentor."


def test_names_with_commas_numbers_and_titles_stay_whole(tmp_path):
    names = ["Chan, Bo", "Agent 47", "Dr. Cy Roe", "Lee, Di"]
    ann = ["Ann", "A", "Chan, Bo: -20, Agent 47, Cy, Di Lee"]
    ties = read(tmp_path, ann, *([name, name, ""] for name in names))["Ann"].ties
    assert ties == dict(zip(names, (-20, 35, 35, 35), strict=True))


def test_whoever_may_be_kin_is_never_a_partner_unless_given_as_one(tmp_path):
    personas = read(
        tmp_path,
        ["Walter Briggs", "A docker. He drinks with Omar.", "Edna Briggs (wife)"],
        ["Edna Briggs", "A clerk.", ""],
        ["Maria Sato", "Maria is Walter's daughter.", ""],
        ["Tom Reyes", "A nurse.", "Maria (half-sister)"],
        ["Omar Haddad", "A poet with a son abroad.", "Maria"],
        ["Haddad, Lina", "A nurse.", ""],
    )
    assert {
        name: {*persona.family, *persona.never_partners} for name, persona in personas.items()
    } == {
        "Walter Briggs": {"Maria Sato", "Tom Reyes"},
        "Edna Briggs": {"Maria Sato", "Tom Reyes"},
        "Maria Sato": {"Walter Briggs", "Edna Briggs", "Tom Reyes"},
        "Tom Reyes": {"Maria Sato", "Walter Briggs", "Edna Briggs"},
        "Omar Haddad": {"Haddad, Lina"},
        "Haddad, Lina": {"Omar Haddad"},
    }
    assert personas["Edna Briggs"].partner == "Walter Briggs"
    assert personas["Maria Sato"].family == ("Tom Reyes",)  # a guess is never told as fact


@pytest.mark.parametrize(
    ("name", "about", "other"),
    [("Ann", "You are the son of Mr. Vance.", "Gus Vance"), ("王刚", "你是李娜的父亲。", "李娜")],
)
def test_kin_are_found_by_surname_and_in_chinese(tmp_path, name, about, other):
    assert read(tmp_path, [name, about, ""], [other, "B", ""])[name].never_partners == (other,)


@pytest.mark.parametrize(
    ("column", "of_ann", "of_bo", "are_kin"),
    [
        ("relationships", "Olaf (father)", "olaf (father)", True),
        ("relationships", "Mr. Sven Berg (father)", "Sven (father)", True),
        ("family", "Inga Dahl", "Inga", True),
        ("father", "Olaf", "Olaf", True),
        ("backstory", "You are Olaf's daughter.", "Your father, Olaf, drinks.", True),
        ("relationships", "Olaf (father)", "Olaf (friend)", False),
        ("family", "Two children", "Two children", False),
        ("family", "Lives alone", "Lives alone", False),
        ("backstory", "You tend Olaf's goats.", "You are Olaf's son.", False),
    ],
)
def test_a_relative_who_is_not_in_the_sheet_links_those_who_are(
    tmp_path, column, of_ann, of_bo, are_kin
):
    rows = ["Ann", "A", of_ann], ["Bo", "B", of_bo]
    personas = read(tmp_path, *rows, header=("name", "bio", column))
    assert personas["Ann"].may_be_kin_of(personas["Bo"]) == are_kin
