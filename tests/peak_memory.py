"""The most memory that a training step's tensors take on a CPU, beside its estimate.

`python -m tests.peak_memory KEY=VALUE...` compares the two for config `gpu` with these settings.
"""

import sys
from itertools import accumulate

from torch.profiler import profile

from training.settings import load_settings
from training.trainer.memory import TrainingMemory
from training.trainer.trainer import Trainer, largest_example


def peak_of_a_step(policy, settings):
    trainer = Trainer(policy, settings.model_copy(update={"objective": "sft", "whiten": False}))
    with profile(profile_memory=True) as profiled:
        trainer.fit([largest_example(policy)], seed=0)
    events = (e for e in profiled.profiler.kineto_results.events() if e.name() == "[memory]")
    changes = [event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())]
    return sum(weight.nbytes for weight in trainer._model.parameters()) + max(accumulate(changes))


if __name__ == "__main__":
    loaded = load_settings("gpu", sys.argv[1:])
    estimate = TrainingMemory.of(loaded.policy, loaded.train)
    peak = peak_of_a_step(loaded.policy, loaded.train)
    print(f"{estimate.total / 2**30:.2f} GiB estimated, and {peak / 2**30:.2f} GiB at the peak")
