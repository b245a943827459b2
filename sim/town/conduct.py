"""What a resident does with a step in which they aren't talking."""

from dataclasses import fields, replace

from sim.referees.rules import Deed, Referee
from sim.repetition import repeats
from sim.state import rules
from sim.state.resident import Event, Meeting
from sim.town import planning
from sim.town.atlas import Thing, building_of
from sim.town.person import Intention, Person
from sim.town.scenario import Cell
from sim.town.stage import TODAY, TownStage
from sim.town.times import HOUR

_WORKING_DAY = 8 * HOUR  # of an activity, which does what a day of it does on the weekly clock
_OUTINGS = {"eat": "dinner", "visit": "event"}  # as the referee knows them
_ROUTINE = 2  # importance
_BEDTIME_TRIES = 3  # since an insight that repeats an earlier one is dropped

Change = tuple[Thing, str]


async def carry_on(stage: TownStage, person: Person, replan: bool, words: bool) -> Change | None:
    """Returns what they mean to do to an object. `words` is whether the referee reads any."""
    now = stage.now.minute
    if person.block and (replan or now >= person.block.end):
        await _finish(stage, person, person.block)
    if now >= person.sleeps:
        await _reflect(stage, person, bedtime=True)
        _retire(stage, person)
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
    """A quiet day never reaches the threshold, so it is looked back on at its end."""
    settings, stream = person.memory.settings, person.memory.stream
    overdue = bedtime and settings.reflection and stream.unreflected and not person.reflected
    for _ in range(_BEDTIME_TRIES if overdue else 1):
        if overdue:
            stream.unreflected += settings.threshold + 1
        if await person.memory.reflect(stage.now.hour):
            person.reflected = True
            return


async def _act(stage: TownStage, person: Person, block: Intention) -> Change | None:
    room = stage.atlas.rooms[block.place]
    if stage.room(person) is not room:
        _head_for(stage, person, room.cell)
        return None
    action, change = person.actions[-1] if person.actions else None, None
    if not action or action.start < block.start or stage.now.minute >= action.end:
        if not action or action.start < block.start:
            event = Event(TODAY, "block", person.name, "", block.what, text=block.words)
            stage.remember(person, stage.stamped(event, person), _ROUTINE)
        action, thing, state = await planning.plan_action(stage, person, block, room)
        person.route = stage.atlas.route(person.cell, thing.cell if thing else room.cell)
        change = (thing, state) if thing else None
    doing = stage.phrase("doing", kind="block", part=block)
    stage.show(person, doing, stage.phrase("doing", kind="action", part=action))
    return change


def _head_for(stage: TownStage, person: Person, cell: Cell) -> None:
    if person.route[-1:] != (cell,):
        person.route = stage.atlas.route(person.cell, cell)
    room = stage.atlas.room_at(cell)
    assert room, "every walk ends indoors"
    inside = stage.building(person) == building_of(room.path)
    stage.show(person, stage.phrase("doing", kind="walk", path=room.path, inside=inside))


def _retire(stage: TownStage, person: Person) -> None:
    bed = stage.atlas.bed(person.name)
    if stage.room(person) is not stage.atlas.room_at(bed):
        _head_for(stage, person, bed)
        return
    person.route, person.asleep = stage.atlas.route(person.cell, bed), True
    stage.show(person, "asleep")


async def _finish(stage: TownStage, person: Person, block: Intention) -> None:
    """A block counts for the time that was really spent on it."""
    name, spent = person.name, person.spent
    person.block, person.spent = None, 0
    if not spent:
        return
    party, place = stage.party(name, TODAY), building_of(block.place)
    if outing := _OUTINGS.get(block.what):
        meeting = Meeting((name,), outing, stage.week, TODAY, place)
        verdict = await Referee(stage.cast.world).outing([party], meeting)
    else:
        skill = party.state.aim.skill if block.what == "study" else ""
        before = int(person.hours.get(block.what, 0) // 2)  # novelty wears off every two hours
        stale = repeats(block.words, (event.text for event in person.mind.done("activity")))
        deed = Deed(block.what, place, skill, before, None, block.words, stale, "hour")
        verdict = await stage.referee(name, block.start).activity(party, deed)
    if verdict.out_of_character:
        person.mind.flag_out_of_character("town_words")
    person.hours[block.what] = person.hours.get(block.what, 0) + spent / HOUR
    money = stage.affect(name, _scaled(verdict.effects[0], spent / _WORKING_DAY))
    event = Event(TODAY, "activity", name, "", block.what, verdict.outcome, block.words, money)
    stage.note(person, replace(event, place=block.place))
    if verdict.narration:
        stage.tell(Event(TODAY, "narration", name, text=verdict.narration))


def _scaled(effect: rules.Effect, share: float) -> rules.Effect:
    parts = {part.name: getattr(effect, part.name) for part in fields(effect)}
    for name, part in parts.items():
        by_name = isinstance(part, dict)
        parts[name] = {key: share * v for key, v in part.items()} if by_name else share * part
    return rules.Effect(**parts | {"money": round(parts["money"])})
