"""What a resident does with a step in which they aren't talking."""

from dataclasses import fields, replace
from typing import Any

from sim.referees.rules import Deed, Referee, Verdict
from sim.repetition import repeats
from sim.state import rules
from sim.state.resident import Event, Meeting
from sim.town import planning
from sim.town.atlas import Thing, building_of
from sim.town.person import Intention, Person
from sim.town.scenario import Cell
from sim.town.stage import TODAY, TownStage
from sim.town.times import HOUR

_WORKING_DAY = 8 * HOUR  # this much of an activity does what a day of it does on the weekly clock
_OUTINGS = {"eat": "dinner", "visit": "event"}  # as the referee knows them
_ROUTINE = 2  # the importance of starting a block
_BEDTIME_TRIES = 3  # since an insight that repeats an earlier one is dropped

Change = tuple[Thing, str]  # an object, and its new state


async def carry_on(stage: TownStage, person: Person, replan: bool, words: bool) -> Change | None:
    """Has a person plan and act for one step, and returns the change they intend to an object.

    `words` is whether the referee reads residents' own words.
    """
    now = stage.now.minute
    if person.block and (replan or now >= person.block.end):
        await _finish_block(stage, person, person.block)
    if now >= person.sleeps:
        await _reflect(stage, person, bedtime=True)
        _go_to_bed(stage, person)
        return None
    if not person.memory.settings.planning:
        if not person.block:
            await planning.improvise(stage, person)
    elif replan or not person.items:
        await planning.plan_day(stage, person)
    if not person.block:
        item = next(item for item in person.items if now < item.end)
        person.block = await planning.plan_block(stage, person, item, words)
    change = await _act(stage, person, person.block)
    await _reflect(stage, person, bedtime=False)
    return change


async def _reflect(stage: TownStage, person: Person, bedtime: bool) -> None:
    """Has a person reflect if that is due.

    A quiet day never reaches the threshold, so at bedtime whoever hasn't reflected is made to.
    """
    settings, stream = person.memory.settings, person.memory.stream
    forced = bedtime and settings.reflection and stream.unreflected > 0 and not person.reflected
    for _ in range(_BEDTIME_TRIES if forced else 1):
        if forced:
            stream.unreflected += settings.threshold + 1
        if await person.memory.reflect(stage.now.hour):
            person.reflected = True
            return


async def _act(stage: TownStage, person: Person, block: Intention) -> Change | None:
    """Has a person walk to their block's room, or there go on with an action or start the next."""
    room = stage.atlas.rooms[block.place]
    if stage.room(person) is not room:
        _head_for(stage, person, room.cell)
        return None
    action = person.actions[-1] if person.actions else None
    if action and action.start < block.start:  # it belongs to an earlier block
        action = None
    if action is None:
        event = Event(TODAY, "block", person.name, "", block.what, text=block.words)
        stage.remember(person, stage.stamped(event, person), _ROUTINE)
    change = None
    if action is None or stage.now.minute >= action.end:
        action, thing, state = await planning.plan_action(stage, person, block, room)
        person.route = stage.atlas.route(person.cell, thing.cell if thing else room.cell)
        change = (thing, state) if thing else None
    doing = stage.phrase("doing", kind="block", part=block)
    stage.show(person, doing, stage.phrase("doing", kind="action", part=action))
    return change


def _head_for(stage: TownStage, person: Person, cell: Cell) -> None:
    if not person.route or person.route[-1] != cell:
        person.route = stage.atlas.route(person.cell, cell)
    room = stage.atlas.room_at(cell)
    assert room, "every walk ends indoors"
    inside = stage.building(person) == building_of(room.path)
    stage.show(person, stage.phrase("doing", kind="walk", path=room.path, inside=inside))


def _go_to_bed(stage: TownStage, person: Person) -> None:
    bed = stage.atlas.bed(person.name)
    if stage.room(person) is not stage.atlas.room_at(bed):
        _head_for(stage, person, bed)
        return
    person.route = stage.atlas.route(person.cell, bed)
    person.asleep = True
    stage.show(person, "asleep")


async def _finish_block(stage: TownStage, person: Person, block: Intention) -> None:
    """Has a block judged, and applies its effect for the time that was really spent on it."""
    name = person.name
    spent = person.spent
    person.block = None
    person.spent = 0
    if not spent:
        return
    verdict = await _judge(stage, person, block)
    if verdict.out_of_character:
        person.mind.flag_out_of_character("town_words")
    person.hours[block.what] = person.hours.get(block.what, 0) + spent / HOUR
    money = stage.affect(name, _scaled(verdict.effects[0], spent / _WORKING_DAY))
    event = Event(TODAY, "activity", name, "", block.what, verdict.outcome, block.words, money)
    stage.note(person, replace(event, place=block.place))
    if verdict.narration:
        stage.tell(Event(TODAY, "narration", name, text=verdict.narration))


async def _judge(stage: TownStage, person: Person, block: Intention) -> Verdict:
    """Returns the verdict on a whole day of a block's activity. The rules judge an outing."""
    party = stage.party(person.name, TODAY)
    place = building_of(block.place)
    if block.what in _OUTINGS:
        meeting = Meeting((person.name,), _OUTINGS[block.what], stage.week, TODAY, place)
        return await Referee(stage.cast.world).outing([party], meeting)
    skill = party.state.aim.skill if block.what == "study" else ""
    times_before = int(person.hours.get(block.what, 0) // 2)  # novelty wears off every two hours
    stale = repeats(block.words, (event.text for event in person.mind.done("activity")))
    deed = Deed(block.what, place, skill, times_before, None, block.words, stale, "hour")
    return await stage.referee(person.name, block.start).activity(party, deed)


def _scaled(effect: rules.Effect, share: float) -> rules.Effect:
    """Returns the effect with every change multiplied by `share`. Money stays a whole number."""
    changes: dict[str, Any] = {}
    for field in fields(effect):
        change = getattr(effect, field.name)
        if isinstance(change, dict):
            changes[field.name] = {key: share * amount for key, amount in change.items()}
        else:
            changes[field.name] = share * change
    changes["money"] = round(changes["money"])
    return rules.Effect(**changes)
