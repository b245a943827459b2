"""Which worlds a run rolls out, with which casts, and where they fork."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args

from pydantic_core import to_json

from eval.paired import independent_units
from runtime.progress import say
from runtime.seeds import shuffled
from sim.record import Node
from sim.scenes.catalogue import check_kinds_exist, check_scripts
from sim.tree import Fork, Tree
from sim.worlds import casts
from sim.worlds.casts import Cast, Pool, Split
from sim.worlds.near_copies import near_copy_groups
from training.run.manifest import Kind
from training.run.personas import fit
from training.settings import SCRIPT, ForkSettings, Settings

HeldOut = Literal["validation", "test"]


@dataclass(frozen=True)
class Worlds:
    settings: Settings
    kind: Kind
    pools: dict[Split, list[Pool]]  # a simulation has one, the whole world, as `train`
    remixed: dict[str, int] = field(default_factory=dict)  # as a manifest's `remixed_worlds`

    @classmethod
    def load(cls, settings: Settings, kind: Kind) -> Self:
        if kind == "training":
            worlds = cls(settings, kind, casts.split_worlds(settings.world))
        else:
            worlds = cls(settings, kind, {"train": [casts.whole_world(settings.world)]})
        world, files = settings.world, [pool.world for pool in worlds.all_pools]
        check_kinds_exist(world.scene_kinds, files)
        if world.scenes and world.partner == "script":
            check_scripts(world.scene_kinds, files, "world.partner=script")
        if kind == "training" and settings.warm.source == SCRIPT:
            check_scripts(world.scene_kinds, files, "warm.source=script")
        return worlds

    @property
    def all_pools(self) -> list[Pool]:
        return [pool for split in self.pools.values() for pool in split]

    @property
    def digest(self) -> str:
        return casts.digest(self.all_pools)

    def fitted(self, first_contexts: dict[str, int] | None = None) -> Self:
        """Returns these worlds with long personas shortened to fit the models' contexts."""
        return replace(self, pools=fit(self.pools, self.settings, first_contexts))

    def for_iteration(self, iteration: int) -> list[Tree]:
        """Returns the training worlds of an iteration. Each has new casts and new luck."""
        settings, pools = self.settings, self.pools["train"]
        world, keys = settings.world, ("train", settings.seed, iteration)
        if self.kind == "simulation":
            (cast,) = casts.draw(pools, 1, world.agents, *keys)
            return [Tree.unforked(cast, world.weeks)]
        count = settings.fork.worlds
        first = count * (iteration - 1) % len(pools)  # so that every listed world has its turn
        drawn = casts.draw(pools[first:] + pools[:first], count, world.agents, *keys)
        if not settings.accept.forks:
            return [Tree.unforked(cast, world.weeks) for cast in drawn]
        return [forked(cast, world.weeks, settings.fork) for cast in drawn]

    def held_out(self, split: HeldOut) -> list[Tree]:
        """Returns a split's worlds. They are the same for every checkpoint, and for any `seed`."""
        world, evaluation = self.settings.world, self.settings.eval
        pools, how = self.pools[split], (world.agents, split, world.split_seed)
        drawn = casts.draw_held_out(pools, evaluation.worlds[split], *how)
        # Worlds that the first release mixed anew are left out, since they tie all the others.
        lived = casts.draw(pools, self.remixed.get(split, 0), *how)
        for number, (ours, theirs) in enumerate(zip(drawn, lived, strict=False)):
            if ours.names != theirs.names:
                drawn = drawn[:number]
                break
        return [Tree.unforked(cast, evaluation.weeks) for cast in drawn]

    def digests(self, split: HeldOut) -> list[str]:
        """Returns the digest of a split's first world, of its first two, and so on.

        Each is `short_digest` of those casts' JSON, as stored results have it, found in one pass.
        """
        so_far = hashlib.sha256(b'["[')
        digests: list[str] = []
        for cast in (tree.cast for tree in self.held_out(split)):
            text = ("," if digests else "") + to_json((cast.seed, cast.world, cast.names)).decode()
            so_far.update(json.dumps(text)[1:-1].encode())
            closed = so_far.copy()
            closed.update(b']"]')
            digests.append(closed.hexdigest()[:8])
        return digests

    def units(self, split: HeldOut) -> dict[str, str]:
        """Returns each held-out world's unit. Those that share a persona or a near copy are one."""
        groups = near_copy_groups([pool.personas for pool in self.pools[split]])
        person = {copy.likeness: number for number, group in enumerate(groups) for copy in group}
        drawn = [tree.cast for tree in self.held_out(split)]
        people = {cast.name: [person[p.likeness] for p in cast.personas.values()] for cast in drawn}
        return independent_units(people)

    def warn_of_single_casts(self) -> None:
        for split in get_args(HeldOut):
            if len(set(self.units(split).values())) == 1:
                say(
                    f"The {split} worlds have people for only one cast, so their scores will have "
                    f"no interval. For one, give world.{split} more personas."
                )


def forked(cast: Cast, weeks: int, settings: ForkSettings) -> Tree:
    """Returns a tree in which each window is rolled out several times, with the same luck.

    `weeks` is the length of the trunk. The last window is shorter if they don't divide.
    """
    forks = []
    for start in range(1, weeks + 1, settings.window):
        stop = min(start + settings.window, weeks + 1)
        forks.append(_fork(cast, start, stop, settings))
    return Tree(cast, forks)


def _fork(cast: Cast, start: int, stop: int, settings: ForkSettings) -> Fork:
    focal = tuple(sorted(shuffled(cast.names, cast.seed, start, "focal")[: settings.focal]))
    return [
        [
            Node(cast.name, week, start, branch, lookahead=week >= stop, focal=focal)
            for week in range(start, stop + settings.lookahead)
        ]
        for branch in range(settings.branches)
    ]
