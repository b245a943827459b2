"""Agentopia's world folders, put on our scales. docs/worlds.md has the table."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import Any, TypeVar

from runtime.store.files import read_text
from sim.authoring.agentopia_files import Prices, Profile, read_folder
from sim.authoring.checks import every_fault, some
from sim.authoring.drafts import (
    Draft,
    addressed,
    as_name,
    compressed,
    one_line,
    refusal,
    sentences,
    with_article,
)
from sim.worlds.names import LONGEST_NAME, spelling
from sim.worlds.world import ADULT, TOP_PRICE, TOP_WAGE, WORLD_VERSION, World

K = TypeVar("K")

_ACQUAINTANCE = 25  # their files say that two people have met, and only in prose how they feel
_WORKDAYS = 5
_PRICE_RATIO = 0.5  # a moderate week costs 200 there, and 100 here


def read_agentopia(folder: Path) -> Draft:
    worldview, found = read_folder(folder)
    lost: dict[str, list[str]] = defaultdict(list)
    profiles = [profile for _, profile in found.values()]
    ages = [year - profile.birth_year for year, profile in found.values()]
    goods = _goods(worldview.prices, lost)
    jobs, held = _jobs(profiles, ages, lost)
    names = {spelling(p.name): p.name for p in profiles}
    names |= {spelling(file.parents[1].name): p.name for file, (_, p) in found.items()}
    personas = [
        _persona(profile, jobs[title], goods, lost)
        | {"age": age, "ties": _ties(file.parents[1], profile.name, names, lost)}
        for file, profile, age, title in zip(found, profiles, ages, held, strict=True)
    ]
    data = {
        "version": WORLD_VERSION,
        "setting": sentences(worldview.world_setting),
        "places": [{"name": n} for n in dict.fromkeys(j["place"] for j in jobs.values()) if n],
        "jobs": list(jobs.values()),
        "goods": list(goods.values()),
        "personas": personas,
    }
    faults = []
    for fault in every_fault(data):
        section, number, *key = (*fault.location, 0)[:3]
        source = list(found)[int(number)] if section == "personas" else folder
        field = "birth_year, as an age" if key == ["age"] else fault.key
        faults.append(f"{source}: {field}: {fault.problem}")
    if faults:
        raise refusal(faults)
    unread = {
        prefix + key
        for p in profiles
        for prefix, part in (("", p), ("position.", p.position), ("init_assets.", p.init_assets))
        for key in part.model_extra or ()
    }
    notices = [
        f"Every acquaintance became a tie of {_ACQUAINTANCE}, whatever its file says.",
        "Goals here are measured, so each was made from the job, skills or savings. "
        "core_motivation is in the description.",
        "Of the trait and talent numbers, only those behind sociability, stamina, aptitude and "
        "likes are carried over. Nor are currency, weekly skill gains or descriptions of things.",
        *(f"{what}: {some(dict.fromkeys(which))}." for what, which in lost.items()),
        *([f"Fields left out: {', '.join(sorted(unread))}."] if unread else []),
    ]
    origin = f"Imported from the Agentopia world {folder.resolve().name}."
    return Draft(World.model_validate(data), origin, tuple(notices))


def _goods(prices: Prices, lost: dict[str, list[str]]) -> dict[str, dict[str, Any]]:
    """By the spelling of their names."""
    goods: dict[str, dict[str, Any]] = {}
    for category in prices.categories.values():
        for item in category.items.values():
            span, name = item.price_range or category.typical_price_range, as_name(item.name)
            if not (span and name):
                lost["Items without a price, left out"].append(item.name)
                continue
            if (key := spelling(with_article(name))) in goods:
                lost["Items named like an earlier one, left out"].append(item.name)
                continue
            if (price := round(fmean(span) * _PRICE_RATIO)) > TOP_PRICE:
                lost[f"Prices lowered to {TOP_PRICE}"].append(name)
            good = {"name": with_article(name), "price": min(max(price, 1), TOP_PRICE)}
            goods[key] = good
    return goods


def _distinct(names: dict[K, str]) -> dict[K, str]:
    """Numbers those that were cut to the same name."""
    distinct: dict[K, str] = {}
    for key, name in names.items():
        numbered, count = name, 1
        while numbered in distinct.values():
            count += 1
            numbered = f"{as_name(name, LONGEST_NAME - len(f' {count}'))} {count}"
        distinct[key] = numbered
    return distinct


def _title_at(role: str, place: str) -> str:
    """Each of the two may take half of a name, and what the other leaves."""
    room = LONGEST_NAME - len(" ()")
    role = as_name(role, max(room // 2, room - len(place)))
    return f"{role} ({as_name(place, room - len(role))})"


def _jobs(
    profiles: list[Profile], ages: list[int], lost: dict[str, list[str]]
) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The jobs by title, and the title that each persona holds."""
    posts = [(one_line(p.position.role), one_line(p.position.organization)) for p in profiles]
    places = _distinct({employer: as_name(employer) for _, employer in posts if as_name(employer)})
    roles = {post: as_name(post[0]) or "resident" for post in posts}
    employers = Counter(roles.values())
    titles = _distinct(
        {
            (role, at): _title_at(name, places[at])
            if at in places and employers[name] > 1
            else name
            for (role, at), name in roles.items()
        }
    )
    held = [titles[post] for post in posts]
    holders = defaultdict(list)
    for number, title in enumerate(held):
        holders[title].append(number)
    jobs = {}
    for title, numbers in holders.items():
        staff = [profiles[number] for number in numbers]
        incomes = [p.position.weekly_income + p.extra_income for p in staff]
        if len(set(incomes)) > 1:
            lost["Jobs whose holders earned differently, and now get the median"].append(title)
        if (wage := round(median(incomes) / _WORKDAYS)) > TOP_WAGE:
            lost[f"Wages lowered to {TOP_WAGE} a day"].append(title)
        taught = sum((Counter(p.position.weekly_delta_skills) for p in staff), Counter[str]())
        skills = taught or sum((Counter(p.init_skills) for p in staff), Counter[str]())
        jobs[title] = {
            "title": title,
            "skill": as_name(max(skills, key=skills.__getitem__, default="")) or title,
            "wage": min(max(wage, 0), TOP_WAGE),
            "place": places.get(posts[numbers[0]][1], ""),
            "min_age": max(0, min(ADULT, *(ages[number] for number in numbers))),
        }
    return jobs, held


def _level(score: float) -> str:
    return "low" if score < 40 else "high" if score > 65 else "medium"


def _skill(points: float) -> int:
    """Their 100 is proficient, and their highest is 310."""
    return round(max(0, points) / 2 if points <= 100 else min(100, 50 + (points - 100) / 4.2))


def _persona(
    profile: Profile, job: dict[str, Any], goods: dict[str, Any], lost: dict[str, list[str]]
) -> dict[str, Any]:
    traits, assets = profile.personality_traits, profile.init_assets
    score = defaultdict(lambda: 50.0, traits.quantitative | profile.talents.quantitative)
    outgoing = score.get("extraversion", 100 - score["introversion"])
    likes = {"ask": score["curiosity"], "confide": score["empathy"], "joke": score["creativity"]}
    likes["praise"] = 120 - score["confidence"]
    skills = {as_name(name): _skill(n) for name, n in profile.init_skills.items() if as_name(name)}
    savings = compressed(assets.deposit)
    owned = {t.name: goods.get(spelling(with_article(t.name))) for t in assets.possessions}
    unpriced = [name for name, good in owned.items() if not good]
    if unpriced:
        lost["Possessions that aren't on sale, only named in the description"] += unpriced
    about = sentences(  # what matters most comes first, since a long one is cut at its end
        *(profile.brief_introduction, traits.qualitative, profile.core_motivation, profile.values),
        *(profile.conflicts, profile.preferences, profile.position.description, profile.details),
        *(profile.talents.qualitative, profile.appearance_and_impression),
        f"You own: {', '.join(unpriced)}" if unpriced else "",
    )
    sidelines = skills.keys() - {job["skill"]}
    if savings < 100:
        goal = {"kind": "savings", "text": "put some money by"}
    elif score["leadership"] > 65:
        goal = {"kind": "career", "text": "get ahead in your work"}
    elif score["health"] < 40:
        goal = {"kind": "fitness", "text": "get fit"}
    else:
        skill = max(sorted(sidelines), key=skills.__getitem__, default=job["skill"])
        goal = {"kind": "skill", "skill": skill, "text": f"get better at {skill}"}
    return {
        "name": profile.name,
        "job": job["title"],
        "about": addressed(about),
        "goal": goal,
        "sociability": _level(outgoing),
        "stamina": _level(score["health"]),
        "aptitude": _level(score["intelligence"]),
        "likes": max(likes, key=likes.__getitem__),
        "savings": savings,
        "skills": skills,
        "possessions": [good["name"] for good in owned.values() if good],
    }


def _ties(
    home: Path, own: str, names: dict[str, str], lost: dict[str, list[str]]
) -> dict[str, int]:
    ties = {}
    for file in sorted(home.glob("memory/scratchpad/characters/[!.]*.jsonl")):
        stem = spelling(file.stem)
        others = {names[stem]} if stem in names else set()
        if not others:  # their own code cuts "Dr. Lee" to "Dr.jsonl"
            others = {name for key, name in names.items() if key.startswith(f"{stem}.")} - {own}
            if len(others) > 1:
                others = {name for name in others if name in read_text(file)}
        if len(others) == 1 and own not in others:
            ties[others.pop()] = _ACQUAINTANCE
        else:
            lost["Acquaintances who are no other persona, left out"].append(f"{own}/{file.name}")
    return ties
