"""Simulated scores with a known truth. Run as a module, it prints how often intervals cover it."""

import random

from eval import paired

BASE, GAIN = 0.5, 0.1


def worlds(rng, count, seeds=(1, 1), between=0.0, cases=lambda rng: 1):
    """Worlds differ, and so do their gains, the seeds of a group, and each single case."""
    levels = [rng.gauss(BASE, 0.05) for _ in range(count)]
    gains = [rng.gauss(GAIN, 0.02) for _ in range(count)]

    def sample(trained, shift):
        centres = (
            level + trained * gain + shift for level, gain in zip(levels, gains, strict=True)
        )
        return {
            str(world): [rng.gauss(centre, 0.03) for _ in range(cases(rng))]
            for world, centre in enumerate(centres)
        }

    return [
        [sample(trained, rng.gauss(0, between) * (size > 1)) for _ in range(size)]
        for trained, size in enumerate(seeds)
    ]


def passes(rng, count, base):
    """Tasks are passed or failed, and a hard one is hard for both."""
    eases = [rng.uniform(0, 2 * base) for _ in range(count)]
    return [
        [{str(task): [float(rng.random() < ease * lift)] for task, ease in enumerate(eases)}]
        for lift in (1, 1.5)
    ]


# How the scores come about, and the true means of the base and of the candidate.
DESIGNS = {
    "2 worlds": (lambda rng: worlds(rng, 2), BASE, BASE + GAIN),
    "3 worlds": (lambda rng: worlds(rng, 3), BASE, BASE + GAIN),
    "16 worlds": (lambda rng: worlds(rng, 16), BASE, BASE + GAIN),
    "5 worlds of 1 to 6 cases": (
        lambda rng: worlds(rng, 5, cases=lambda rng: rng.randint(1, 6)),
        *(BASE, BASE + GAIN),
    ),
    "12 cases, a fifth missing": (
        lambda rng: worlds(rng, 12, cases=lambda rng: rng.random() > 0.2),
        *(BASE, BASE + GAIN),
    ),
    "12 tasks, a third passed": (lambda rng: passes(rng, 12, 1 / 3), 1 / 3, 1 / 2),
    "12 tasks, a tenth passed": (lambda rng: passes(rng, 12, 0.1), 0.1, 0.15),
    "3 seeds against the base, 16 worlds": (
        lambda rng: worlds(rng, 16, (1, 3), 0.03),
        *(BASE, BASE + GAIN),
    ),
    "3 seeds against 3, 4 worlds": (lambda rng: worlds(rng, 4, (3, 3), 0.03), BASE, BASE + GAIN),
    "3 seeds that don't differ, 16 worlds": (
        lambda rng: worlds(rng, 16, (1, 3)),
        BASE,
        BASE + GAIN,
    ),
}


def coverage(design, trials):
    """Of the mean, the difference and the relative gain, among the intervals that were given."""
    draw, base, candidate = DESIGNS[design]
    rng, hits = random.Random(0), ([], [], [])
    truths = (candidate, candidate - base, candidate / base - 1)
    for _ in range(trials):
        groups = draw(rng)
        change = paired.change(*groups)
        found = (paired.mean(groups[1]), change.difference, change.gain)
        for estimate, truth, hit in zip(found, truths, hits, strict=True):
            if estimate and estimate.interval:
                hit.append(estimate.interval[0] <= truth <= estimate.interval[1])
    return [sum(hit) / len(hit) if len(hit) > trials / 2 else None for hit in hits]


if __name__ == "__main__":
    for name in DESIGNS:
        print(
            name, *(f"{share:.1%}" if share else "-" for share in coverage(name, 4000)), sep=" | "
        )
