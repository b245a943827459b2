"""Imports an Agentopia world folder, and puts it on our scales. docs/worlds.md has the table."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple, TypeVar

from runtime.store.files import read_text
from sim.authoring.agentopia_files import PersonaFolder, Prices, Profile, read_folder
from sim.authoring.checks import every_fault, some
from sim.authoring.drafts import (
    Draft,
    addressed,
    as_name,
    compressed,
    one_line,
    places_of,
    refusal,
    sentences,
    with_article,
)
from sim.worlds.names import LONGEST_NAME, spelling
from sim.worlds.world import ADULT, TOP_PRICE, TOP_WAGE, WORLD_VERSION, World

K = TypeVar("K")
_Entry = dict[str, Any]  # a persona, a job or a good, as in a world file
_Notes = dict[str, list[str]]  # what the import left out or changed, and the cases of each

_ACQUAINTANCE = 25  # their files say that two people have met, and only in prose how they feel
_WORKDAYS = 5
_PRICE_RATIO = 0.5  # a moderate week costs 200 there, and 100 here


def read_agentopia(folder: Path) -> Draft:
    """Returns the world of an Agentopia folder, or raises BadInput with every fault."""
    worldview, sources = read_folder(folder)
    notes: _Notes = defaultdict(list)
    goods = _goods(worldview.prices, notes)
    titles, jobs = _jobs(sources, notes)
    # An acquaintance's file may be named after their profile's name, or after their folder.
    names = {spelling(source.profile.name): source.profile.name for source in sources}
    names |= {spelling(source.path.name): source.profile.name for source in sources}
    personas = []
    for source, title in zip(sources, titles, strict=True):
        persona = _persona(source.profile, jobs[title], goods, notes)
        persona["age"] = source.age
        persona["ties"] = _ties(source, names, notes)
        personas.append(persona)
    data = {
        "version": WORLD_VERSION,
        "setting": sentences(worldview.world_setting),
        "places": places_of(jobs.values()),
        "jobs": list(jobs.values()),
        "goods": list(goods.values()),
        "personas": personas,
    }
    _refuse_faults(data, folder, sources)
    origin = f"Imported from the Agentopia world {folder.resolve().name}."
    return Draft(World.model_validate(data), origin, _notices(sources, notes))


def _refuse_faults(data: dict[str, Any], folder: Path, sources: list[PersonaFolder]) -> None:
    """Raises BadInput if the converted world has faults, naming the file that each came from."""
    messages = []
    for fault in every_fault(data):
        file = folder
        if fault.location[0] == "personas":
            file = sources[int(fault.location[1])].profile_file
        field = "birth_year, as an age" if fault.location[2:3] == ("age",) else fault.key
        messages.append(f"{file}: {field}: {fault.problem}")
    if messages:
        raise refusal(messages)


def _notices(sources: list[PersonaFolder], notes: _Notes) -> tuple[str, ...]:
    notices = [
        f"Every acquaintance became a tie of {_ACQUAINTANCE}, whatever its file says.",
        "Goals here are measured, so each was made from the job, skills or savings. "
        "core_motivation is in the description.",
        "Of the trait and talent numbers, only those behind sociability, stamina, aptitude and "
        "likes are carried over. Nor are currency, weekly skill gains or descriptions of things.",
    ]
    for what, cases in notes.items():
        notices.append(f"{what}: {some(dict.fromkeys(cases))}.")
    unread: set[str] = set()
    for source in sources:
        unread.update(_unread_fields(source.profile))
    if unread:
        notices.append(f"Fields left out: {', '.join(sorted(unread))}.")
    return tuple(notices)


def _unread_fields(profile: Profile) -> list[str]:
    fields = list(profile.model_extra or ())
    fields += [f"position.{key}" for key in profile.position.model_extra or ()]
    fields += [f"init_assets.{key}" for key in profile.init_assets.model_extra or ()]
    return fields


def _goods(prices: Prices, notes: _Notes) -> dict[str, _Entry]:
    """Returns a good for each item with a price, keyed by the `spelling` of its name."""
    goods: dict[str, _Entry] = {}
    for category in prices.categories.values():
        for item in category.items.values():
            price_range = item.price_range or category.typical_price_range
            name = as_name(item.name)
            if not (price_range and name):
                notes["Items without a price, left out"].append(item.name)
                continue
            key = spelling(with_article(name))
            if key in goods:
                notes["Items named like an earlier one, left out"].append(item.name)
                continue
            price = round(fmean(price_range) * _PRICE_RATIO)
            if price > TOP_PRICE:
                notes[f"Prices lowered to {TOP_PRICE}"].append(name)
            goods[key] = {"name": with_article(name), "price": min(max(price, 1), TOP_PRICE)}
    return goods


def _distinct(names: dict[K, str]) -> dict[K, str]:
    """Returns the names with a number after each that was cut to the same as an earlier one."""
    distinct: dict[K, str] = {}
    for key, name in names.items():
        numbered = name
        count = 1
        while numbered in distinct.values():
            count += 1
            suffix = f" {count}"
            numbered = as_name(name, LONGEST_NAME - len(suffix)) + suffix
        distinct[key] = numbered
    return distinct


def _title_at(role: str, place: str) -> str:
    """Returns "role (place)" as a name. Each may take half of it, and what the other leaves."""
    room = LONGEST_NAME - len(" ()")
    role = as_name(role, max(room // 2, room - len(place)))
    return f"{role} ({as_name(place, room - len(role))})"


class _Post(NamedTuple):
    role: str
    employer: str


def _post_of(profile: Profile) -> _Post:
    return _Post(one_line(profile.position.role), one_line(profile.position.organization))


def _jobs(sources: list[PersonaFolder], notes: _Notes) -> tuple[list[str], dict[str, _Entry]]:
    """Returns the title that each persona holds, and the jobs by title."""
    posts = [_post_of(source.profile) for source in sources]
    employers = [post.employer for post in posts if as_name(post.employer)]
    places = _distinct({employer: as_name(employer) for employer in employers})
    titles = _titles(posts, places)
    holders = defaultdict(list)
    for source, post in zip(sources, posts, strict=True):
        holders[post].append(source)
    jobs = {}
    for post, staff in holders.items():
        title = titles[post]
        jobs[title] = _job(title, places.get(post.employer, ""), staff, notes)
    return [titles[post] for post in posts], jobs


def _titles(posts: list[_Post], places: dict[str, str]) -> dict[_Post, str]:
    """Returns a title of its own for each post. A role at several employers names its place."""
    roles = {post: as_name(post.role) or "resident" for post in posts}
    posts_with_role = Counter(roles.values())
    titles = {}
    for post, role in roles.items():
        if post.employer in places and posts_with_role[role] > 1:
            titles[post] = _title_at(role, places[post.employer])
        else:
            titles[post] = role
    return _distinct(titles)


def _job(title: str, place: str, staff: list[PersonaFolder], notes: _Notes) -> _Entry:
    profiles = [holder.profile for holder in staff]
    incomes = [profile.position.weekly_income + profile.extra_income for profile in profiles]
    if len(set(incomes)) > 1:
        notes["Jobs whose holders earned differently, and now get the median"].append(title)
    wage = round(median(incomes) / _WORKDAYS)
    if wage > TOP_WAGE:
        notes[f"Wages lowered to {TOP_WAGE} a day"].append(title)
    youngest = min(holder.age for holder in staff)
    return {
        "title": title,
        "skill": as_name(_main_skill(profiles)) or title,
        "wage": min(max(wage, 0), TOP_WAGE),
        "place": place,
        "min_age": min(max(youngest, 0), ADULT),
    }


def _main_skill(staff: list[Profile]) -> str:
    """Returns the skill that grows most in a job, or else its holders' best, if they have any."""
    gains: Counter[str] = Counter()
    levels: Counter[str] = Counter()
    for profile in staff:
        gains = gains + Counter(profile.position.weekly_delta_skills)
        levels = levels + Counter(profile.init_skills)
    totals = gains or levels
    return max(totals, key=lambda skill: totals[skill], default="")


def _level(score: float) -> str:
    if score < 40:
        return "low"
    return "high" if score > 65 else "medium"


def _skill(points: float) -> int:
    """Returns a skill on our scale of 0 to 100. Their 100 is proficient, and their top is 310."""
    if points <= 100:
        return round(max(0, points) / 2)
    return round(min(100, 50 + (points - 100) / 4.2))


def _persona(profile: Profile, job: _Entry, goods: dict[str, _Entry], notes: _Notes) -> _Entry:
    """Returns a profile's persona, still without an age or ties."""
    given_scores = profile.personality_traits.quantitative | profile.talents.quantitative
    scores = defaultdict(lambda: 50.0, given_scores)
    outgoing = scores.get("extraversion", 100 - scores["introversion"])
    likes = {
        "ask": scores["curiosity"],
        "confide": scores["empathy"],
        "joke": scores["creativity"],
        "praise": 120 - scores["confidence"],
    }
    skills = {
        as_name(name): _skill(points)
        for name, points in profile.init_skills.items()
        if as_name(name)
    }
    savings = compressed(profile.init_assets.deposit)
    owned = {
        thing.name: goods.get(spelling(with_article(thing.name)))
        for thing in profile.init_assets.possessions
    }
    unpriced = [name for name, good in owned.items() if not good]
    if unpriced:
        notes["Possessions that aren't on sale, only named in the description"] += unpriced
    return {
        "name": profile.name,
        "job": job["title"],
        "about": addressed(_description(profile, unpriced)),
        "goal": _goal(scores, savings, skills, job["skill"]),
        "sociability": _level(outgoing),
        "stamina": _level(scores["health"]),
        "aptitude": _level(scores["intelligence"]),
        "likes": max(likes, key=lambda intent: likes[intent]),
        "savings": savings,
        "skills": skills,
        "possessions": [good["name"] for good in owned.values() if good],
    }


def _description(profile: Profile, unpriced: list[str]) -> str:
    """Joins a profile's prose. What matters most is first, since a long one is cut at its end."""
    return sentences(
        profile.brief_introduction,
        profile.personality_traits.qualitative,
        profile.core_motivation,
        profile.values,
        profile.conflicts,
        profile.preferences,
        profile.position.description,
        profile.details,
        profile.talents.qualitative,
        profile.appearance_and_impression,
        f"You own: {', '.join(unpriced)}" if unpriced else "",
    )


def _goal(
    scores: dict[str, float], savings: int, skills: dict[str, int], job_skill: str
) -> dict[str, str]:
    """Makes up a goal that the rules can measure, since Agentopia's are only prose."""
    if savings < 100:
        return {"kind": "savings", "text": "put some money by"}
    if scores["leadership"] > 65:
        return {"kind": "career", "text": "get ahead in your work"}
    if scores["health"] < 40:
        return {"kind": "fitness", "text": "get fit"}
    other_skills = sorted(skills.keys() - {job_skill})
    skill = max(other_skills, key=lambda name: skills[name], default=job_skill)
    return {"kind": "skill", "skill": skill, "text": f"get better at {skill}"}


def _ties(source: PersonaFolder, names: dict[str, str], notes: _Notes) -> dict[str, int]:
    """Returns a tie for each acquaintance file that is about exactly one other persona."""
    own = source.profile.name
    ties = {}
    for file in sorted(source.path.glob("memory/scratchpad/characters/[!.]*.jsonl")):
        others = _subjects_of(file, own, names)
        if len(others) == 1 and own not in others:
            ties[others.pop()] = _ACQUAINTANCE
        else:
            notes["Acquaintances who are no other persona, left out"].append(f"{own}/{file.name}")
    return ties


def _subjects_of(file: Path, own: str, names: dict[str, str]) -> set[str]:
    """Returns the personas whom an acquaintance file may be about. `names` are by `spelling`."""
    stem = spelling(file.stem)
    if stem in names:
        return {names[stem]}
    # Agentopia's own code cuts "Dr. Lee" to "Dr.jsonl".
    others = {name for key, name in names.items() if key.startswith(f"{stem}.")} - {own}
    if len(others) > 1:
        text = read_text(file)
        others = {name for name in others if name in text}
    return others
