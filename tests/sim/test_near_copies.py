import itertools
import json
import random

import pytest

from runtime.errors import BadInput
from sim.authoring.generator import repopulated
from sim.settings import WorldSettings
from sim.worlds.casts import split_worlds
from sim.worlds.near_copies import near_copy_groups, near_copy_pairs
from sim.worlds.world import Persona, load_world
from tests.commands import ROOT
from tests.doubles import HARBOUR

GENERATED = repopulated(HARBOUR.world, 30, seed=0).personas
UNSPACED = [
    ("你接手了姑姑的面包房和她的债务。你爱逗每一位顾客。", "面包房", "小饭馆"),
    ("あなたは四十年も海に出ていて、決して自分の間違いを認めません。", "四十年", "長年"),
    ("คุณขายเนยแข็งที่ตลาดและชอบเล่าข่าวให้ทุกคนฟัง", "เนยแข็ง", "ปลา"),
    ("तुम हर सुबह नदी के किनारे चाय बेचते हो और किसी का उधार नहीं भूलते।", "चाय", "फूल"),
]


def person(name, about, **traits):
    plain = {"age": 35, "job": "worker", "goal": {"kind": "savings", "text": "save"}}
    return Persona.model_validate({"name": name, "about": about} | plain | traits)


def reworded(about):
    words = about.split()
    words[len(words) // 2] = "different"
    return " ".join(words)


def reordered(about):
    return ". ".join(reversed(about.rstrip(".").split(". "))) + "."


def restyled(about):
    return about.upper().replace(",", "").replace("'", "").replace(". ", "; ")


def copies(personas, *edits, **traits):
    made = []
    for number, persona in enumerate(personas):
        about = persona.about
        for edit in edits:
            about = edit(about)
        made.append(persona.model_copy(update={"name": f"No{number}", "about": about} | traits))
    return made


def are_all_found(originals, made):
    expected = [(number, number + len(made)) for number in range(len(made))]
    return near_copy_pairs([originals, made]) == expected


@pytest.mark.parametrize("edits", [[reworded], [reordered], [reworded, reordered, restyled]])
def test_each_copy_is_paired_with_its_original(edits):
    assert are_all_found(HARBOUR.personas, copies(HARBOUR.personas, *edits, age=30, savings=1))
    assert are_all_found(GENERATED, copies(GENERATED, *edits))


@pytest.mark.parametrize("edit", [reordered, restyled])
def test_the_same_formula_with_nothing_else_is_a_copy(edit):
    sheet = [person(job, f"You are a {job}. You like tea.") for job in ("cook", "vet", "nurse")]
    assert are_all_found(sheet, copies(sheet, edit))


def test_a_generated_description_is_known_with_another_age_and_savings():
    assert are_all_found(GENERATED, copies(GENERATED, age=30, savings=1))


def test_names_in_a_description_dont_count():
    about = "{0} owes {1} money, envies {2} and avoids {3} at the market."
    pools = [
        [person(names[0], about.format(*names)), *(person(name, name) for name in names[1:])]
        for names in (["Ann Lee", "Bo", "Cy", "Di"], ["Ed Roy", "Flo", "Gus", "Hal"])
    ]
    assert near_copy_pairs(pools) == [(0, 4)]


def test_copies_are_found_in_other_scripts():
    originals = [person(f"A{n}", about) for n, (about, _, _) in enumerate(UNSPACED)]
    made = [
        person(f"B{n}", text.replace(*word), age=50) for n, (text, *word) in enumerate(UNSPACED)
    ]
    assert are_all_found(originals, made)


def test_shipped_and_generated_people_all_differ():
    names = ["terraces", "outpost", "tansy", str(ROOT / "examples/lighthouse.yaml")]
    pools = [HARBOUR.personas, *(load_world(name).personas for name in names)]
    for seed, size in enumerate([4] * 20 + [25] * 4 + [200] * 2):
        pools.append(repopulated(HARBOUR.world, size, seed).personas)
    assert near_copy_pairs(pools) == []


@pytest.mark.parametrize("size", [2, 8, 100])
@pytest.mark.parametrize(
    "formula",
    [
        "A {}, {}, {}.",
        "You are a {} who lives in {} and who, after work, likes {}.",
        "你是{}。住在{}。喜欢{}。",
    ],
)
def test_people_who_fill_in_one_formula_differ(size, formula):
    slots = [
        ["baker", "smith", "school teacher", "nurse", "渔夫", "面包师"],
        ["Leeds", "New York", "the hills", "Oslo", "北京", "上海"],
        ["chess", "tea", "long walks", "jazz", "下棋", "唱歌"],
    ]
    rng = random.Random(size)
    fillings = rng.sample(list(itertools.product(*slots)), 2 * size)
    sheet = [
        person(f"No{number}", formula.format(*filled), job=filled[0], age=rng.randint(20, 70))
        for number, filled in enumerate(fillings)
    ]
    assert near_copy_pairs([sheet[:size], sheet[size:]]) == []


def test_one_short_description_can_fit_different_people():
    assert not near_copy_pairs([[person("Ann", "A villager.", age=age)] for age in (20, 60)])


def test_groups_join_copies_within_and_across_pools():
    first, second, third = HARBOUR.personas[:3]
    (twin,), (triplet,) = copies([first], reworded), copies([first], restyled, name="Third")
    groups = near_copy_groups([[first, second, twin], [third, triplet]])
    assert groups == [[first, twin, triplet], [second], [third]]


def test_a_split_with_one_near_copy_is_refused_with_both_names(tmp_path):
    world = load_world("tansy").model_dump(mode="json")
    original = HARBOUR.personas[7]
    world["personas"][0]["about"] = reworded(original.about)
    (tmp_path / "copy.yaml").write_text(json.dumps(world | {"town": None}, ensure_ascii=False))
    with pytest.raises(BadInput, match=f"overlap: {original.name} in one .* of Marisol in the"):
        split_worlds(WorldSettings(test=[str(tmp_path / "copy.yaml")]))
