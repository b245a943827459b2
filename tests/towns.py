"""A hamlet of four, and residents who keep to a timetable."""

import asyncio
import re

from sim.rollout import Rollout
from sim.tree import Tree, read_rollout
from sim.worlds.casts import Cast
from sim.worlds.world import World
from tests.doubles import Scripted, environment

NAMES = ("Ann", "Ben", "Cy", "Dot")
SUPPER = "Ann gives a supper at the inn on Tuesday at 11 am."
STEP = 30


def hamlet_file(**town):
    person = {"age": 30, "job": "miller", "goal": {"kind": "savings", "text": "save"}}
    ties = {"Ann": {"Ben": 30}, "Ben": {"Ann": 30}}
    fact = {"name": "the supper", "text": SUPPER, "holders": ["Ann"], "keywords": ["supper"]}
    fact["gathering"] = {"place": "the inn", "day": 2, "start": "11:00", "end": "13:00"}
    return {
        "version": 1,
        "setting": "A hamlet.",
        "places": [{"name": "the mill"}, {"name": "the shop"}, {"name": "the inn"}],
        "jobs": [{"title": "miller", "skill": "milling", "wage": 80, "place": "the mill"}],
        "personas": [
            person | {"name": n, "about": f"You are like {n}.", "ties": ties.get(n, {})}
            for n in NAMES
        ],
        "town": {
            "buildings": [{"name": "the mill", "rooms": {"loft": {"wheel": ["still", "turning"]}}}],
            "residents": [{"name": n, "wakes": "07:00", "sleeps": "13:00"} for n in NAMES],
            "facts": [fact],
        }
        | town,
    }


def hamlet(**town):
    world = World.model_validate(hamlet_file(**town))
    return Cast("world-1", 0, world, {persona.name: persona for persona in world.personas})


def crowded():
    """All four live at the mill, so that they meet whatever they choose."""
    return hamlet(residents=[{"name": n, "home": "the mill", "sleeps": "13:00"} for n in NAMES])


def town_environment(client=None, referee=None, mind=(), town=(), **world):
    mind = {"recall": 3} | dict(mind)
    town = {"step": STEP, "action": STEP, "turns": 2} | dict(town)
    return environment(client, referee, mind, town, clock="town", **{"talk_turns": 4} | world)


def clock(client=None, referee=None, **settings):
    return town_environment(client, referee, **settings).town


def live_days(folder, environment, cast=None, days=2):
    asyncio.run(Rollout(environment, folder).run([Tree.unforked(cast or hamlet(), days)]))
    return list(read_rollout(folder))


def options(request):
    return request.output_format.fields["options"].options


def name_of(conversation):
    return re.search(r"You are (\w+), 30", conversation.opening)[1]


def timetabled(where, **replies):
    """`where(conversation, hour)` is the place to be in the hour that ends then, or None for home.

    They talk to whomever they can, and share whatever news they have.
    """

    def hour(time):
        number, half = time.split()
        return int(number) % 12 + 12 * (half == "pm")

    def item(conversation, request):
        fields = request.output_format.fields
        end = fields["ends"].options[0] if "ends" in fields else None
        what = "Visit" if where(conversation, hour(end or "1 pm")) else "Rest"
        return f"{what}, {end}" if end else what

    def place(conversation, request):
        end = conversation.turns[-1].reply.partition(", ")[2] or "1 pm"
        return where(conversation, hour(end)).capitalize()

    def first(*starts):
        return lambda _, request: next(
            o for s in starts for o in options(request) if o.startswith(s)
        )

    usual = {"town_item": item, "town_place": place, "town_react": first("Talk", "Carry")}
    usual |= {"town_share": "Yes", "intent": "Joke", "town_state": first("")}
    return Scripted(**usual | replies)
