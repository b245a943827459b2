import json
import unicodedata
from pathlib import Path

import pytest

from sim.worlds.world import load_world

LEE, ZOE, LAN = "Dr. Lee", "Zoë", "岚"


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False), "utf-8")


def persona(name, knows, **changes):
    home = Path("src/persona", unicodedata.normalize("NFD", name))
    profile = {
        "name": name,
        "gender": "女",
        "birthday": "Y1993-W8-activity-D6",
        "birth_year": 1990,
        "brief_introduction": f"{name} keeps bees",
        "details": "She hums.\nA lot.",
        "extra_income": 0,
        "personality_traits": {"qualitative": "Shy.", "quantitative": {"introversion": 80}},
        "talents": {"qualitative": "", "quantitative": {"health": 90, "intelligence": 50}},
        "position": {"role": "Nurse/Carer", "organization": "Clinic", "type": "mixed"}
        | {"weekly_income": 300, "weekly_delta_skills": {}},
        "init_skills": {"Nursing": 310, "Chess": 100},
        "init_assets": {"deposit": 85000, "possessions": [{"name": "Kettle"}, {"name": "Old key"}]},
    }
    put(home / "profile/year=2020.json", profile | changes)
    for other in knows:
        put(home / f"memory/scratchpad/characters/{other}.jsonl", {"content": "Met once."})


@pytest.fixture
def source(cli):
    items = {"k": {"name": "Kettle", "price_range": [20, 60]}}
    items["c"] = {"name": "汽车", "price_range": [9000, 20000], "unit": "辆"}
    prices = {"currency_symbol": "¥", "categories": {"things": {"items": items}}}
    put(Path("src/worldview.json"), {"world_setting": "一所学校。", "prices": prices})
    put(Path("src/persona/persona_template/profile/year=2020.json"), {"name": "<name>"})
    persona(LEE, [ZOE, "Gone"])
    persona(ZOE, [LEE, LAN], position={"role": "Nurse/Carer", "organization": "Home"})
    pupil = {"role": "学生", "role_detail": "高一", "weekly_delta_skills": {"数学": 1.5}}
    assets = {"deposit": 80, "extra_income": "每周100元"}
    persona(LAN, ["Dr"], birth_year=2005, position=pupil, init_assets=assets, extra_income=100)
    persona("Ike", [], attributes=[{"\ufffd": 1}], details=None)
    put(Path("src/persona/Ike/profile/year=2021.json"), {})


def test_a_world_with_every_oddity_is_put_on_our_scales(cli, source):
    notices = " ".join(cli("world", "import", "src", "--out", "w", "--json").json["notices"])
    world = load_world("w")
    people, jobs = {p.name: p for p in world.personas}, {job.title: job for job in world.jobs}
    ties = {name: set(person.ties) for name, person in people.items()}
    assert ties == {LEE: {ZOE}, ZOE: {LEE, LAN}, LAN: {LEE}, "Ike": set()}
    lee, lan = people[LEE], people[LAN]
    assert (lee.age, lee.sociability, lee.stamina, lee.aptitude) == (30, "low", "high", "medium")
    assert lee.skills == {"Nursing": 100, "Chess": 50} and lee.possessions == ("a Kettle",)
    assert lee.about == (
        "Others describe you like this: Dr. Lee keeps bees. Shy. She hums. A lot. You own: Old key."
    )
    assert (lan.age, lan.savings, lee.savings) == (15, 40, 1304)
    assert {title: (job.wage, job.skill) for title, job in jobs.items()} == {
        "Nurse/Carer (Clinic)": (60, "Nursing"),
        "Nurse/Carer (Home)": (0, "Nursing"),
        "学生": (20, "数学"),
    }
    assert {good.name: good.price for good in world.goods} == {"a Kettle": 20, "汽车": 400}
    for lost in ("Gone.jsonl", "汽车", "Old key", "attributes", "role_detail", "extra_income"):
        assert lost in notices
    run = cli("simulate", "world.name=w", "policy.engine=random", "wandb.mode=disabled", "--json")
    assert run.json["agents"] == 4


def test_every_damaged_file_is_named_and_nothing_is_written(cli, source):
    Path("src/worldview.json").write_text("{\n,")
    persona("Ike", [], birth_year="long ago")
    Path("src/persona/Empty").mkdir()
    refusal = cli("world", "import", "src", "--out", "w").refusal
    for cause in ("worldview.json, line 2", "Ike/profile/year=2020.json: birth_year", "Empty: has"):
        assert cause in refusal
    assert not Path("w").exists()


def test_items_of_one_name_and_long_posts_are_not_merged_silently(cli, source):
    items = {k: {"name": "Kettle", "price_range": [n]} for k, n in (("a", 40), ("b", 600))}
    prices = {"categories": {"things": {"items": items}}}
    put(Path("src/worldview.json"), {"world_setting": "A town.", "prices": prices})
    role, long = "Senior deputy " * 5, "The Royal Institute " * 4
    employers = {LEE: "Clinic", ZOE: "Home", LAN: f"{long}North", "Ike": f"{long}South"}
    for name, employer in employers.items():
        persona(name, [], position={"role": role, "organization": employer})
    notices = cli("world", "import", "src", "--out", "w", "--json").json["notices"]
    world = load_world("w")
    assert "Items named like an earlier one, left out: Kettle." in notices
    assert [good.price for good in world.goods] == [20]
    assert len(world.jobs) == len(world.places) == 4
    assert next(p.job for p in world.personas if p.name == ZOE).endswith(" (Home)")
