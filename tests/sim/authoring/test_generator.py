from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from sim.authoring.generator import enlarged, repopulated
from sim.worlds.world import ADULT, load_world
from tests.doubles import HARBOUR, write_world


@settings(max_examples=15)
@given(st.integers(1, 60), st.integers())
def test_residents_are_new_seeded_and_fit_their_jobs(count, seed):
    world = repopulated(HARBOUR.world, count, seed)
    assert world == repopulated(HARBOUR.world, count, seed)
    assert world != repopulated(HARBOUR.world, count, seed + 1)
    everyone = world.personas + HARBOUR.personas
    assert len({p.name for p in everyone}) == len({p.likeness for p in everyone}) == count + 100
    jobs = {job.title: job for job in world.jobs}
    for persona in world.personas:
        job = jobs[persona.job]
        assert persona.age >= job.min_age and persona.skills[job.skill] >= job.requires
        assert "{" not in persona.about + persona.goal.text


def test_a_thousand_have_clustered_and_mostly_mutual_ties():
    world = enlarged(HARBOUR.world, 1000, 0)
    assert [p.about for p in world.personas[:100]] == [p.about for p in HARBOUR.personas]
    assert len({p.likeness for p in world.personas}) == 1000
    ties = {persona.name: persona.ties for persona in world.personas}
    mutual = [name in ties[other] for name in ties for other in ties[name]]
    assert 0.8 < sum(mutual) / len(mutual) < 0.97
    closed = [b in ties[a] for own in ties.values() for a in own for b in own if a != b]
    assert sum(closed) / len(closed) > 0.2  # by chance, 0.004
    assert 50 < sum(bool(p.partner) for p in world.personas) < 500
    assert 50 < sum(bool(p.family) for p in world.personas) < 500
    holders = Counter(persona.job for persona in world.personas)
    assert sum(job.capacity - holders[job.title] for job in world.jobs) > 100


def test_a_school_gets_pupils_and_no_couples(tmp_path):
    school = load_world(write_world(tmp_path / "a.yaml", "AB", age=15))
    pupils = school.model_copy(update={"jobs": (school.jobs[0].model_copy(update={"min_age": 6}),)})
    people = enlarged(pupils, 100, 0).personas
    assert all(persona.age < ADULT and not persona.partner for persona in people)


def test_a_generated_population_can_be_held_out(cli):
    made = cli("world", "new", "--like", "harbour", "--residents", 7, "--out", "w", "--json").json
    assert made["personas"] == len(load_world("w").personas) == 7
    assert "never overwritten" in cli("world", "new", "--like", "harbour", "--out", "w").refusal
    assert len(load_world("w").personas) == 7
