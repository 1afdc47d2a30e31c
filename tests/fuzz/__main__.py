"""Compares seeded random loop programs, built by pragmacc, with their plain builds."""

import argparse
import itertools
import os
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress

from tests.fuzz.bench import Setup, no_seconds
from tests.fuzz.judge import Judged, judge
from tests.fuzz.kinds import KINDS
from tests.fuzz.recipes import PACK_SIZE, pack_of
from tests.fuzz.report import summary
from tests.fuzz.verdicts import Verdict
from tests.support.paths import BUILD, PRAGMACC
from tests.support.remote import TARGET_VARIABLES

PROGRESS_EVERY = 25 * PACK_SIZE


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument(
        "--seed", type=int, default=0, help="of the first program; the others count up from it"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--count", type=int, help="how many seeds")
    length.add_argument(
        "--loops",
        type=int,
        default=20000,
        help="go on until so many annotated loops have run (default: %(default)s)",
    )
    parser.add_argument(
        "--kind", choices=KINDS, help="single loops, or time loops and pipelines (default: both)"
    )
    parser.add_argument(
        "--target",
        choices=TARGET_VARIABLES,
        default="cpu",
        help="GPUs are the stand-in's, and mpi runs on 2 to 8 ranks",
    )
    parser.add_argument(
        "--edits",
        type=float,
        default=Setup.edits,
        metavar="SHARE",
        help="of the programs that are also rewritten and then edited (default: %(default)s)",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many packs at a time")
    parser.add_argument("--show", action="store_true", help="print the seed's program and its runs, and stop")
    parser.add_argument(
        "--self-check", action="store_true", help="check the programs for undefined behaviour"
    )
    return parser.parse_args()


def show(seed: int, setup: Setup) -> None:
    recipe = setup.recipe_for(seed)
    program = KINDS[setup.kind](seed, recipe.features)
    print(f"/* Seed {seed}: {program.truth.name.lower()}. Built by: {recipe}")
    print(" * Link with harness.c and elsewhere.c of tests/fuzz. Arguments:")
    for run in [program.ordinary, *program.hostile]:
        print(f" *   {run.label}: {' '.join(run.arguments)}")
    print(f" */\n{program.source}", end="")


def packs(first: int, count: int | None) -> Iterator[range]:
    end = sys.maxsize if count is None else first + count
    while first < end:
        yield range(first, min(pack_of(first).stop, end))
        first = pack_of(first).stop


def judged_in_order(work: Iterator[tuple[range, Setup]], jobs: int) -> Iterator[Judged]:
    """The work may have no end, so only a few packs wait at a time."""
    pool = ProcessPoolExecutor(jobs)
    waiting: deque[Future[Judged]] = deque()
    try:
        while True:
            waiting += [pool.submit(judge, *each) for each in itertools.islice(work, 6 * jobs - len(waiting))]
            if not waiting:
                return
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class Campaign:
    def __init__(self, options: argparse.Namespace, setups: list[Setup]) -> None:
        self.options, self.setups = options, setups
        self.verdicts: list[Verdict] = []
        self.seconds = no_seconds()
        self.next_seed: int = options.seed

    def run(self) -> None:
        options = self.options
        work = ((seeds, setup) for seeds in packs(options.seed, options.count) for setup in self.setups)
        for judged in judged_in_order(work, options.jobs):
            self.verdicts += judged.verdicts
            for stage, spent in judged.seconds.items():
                self.seconds[stage] += spent
            for verdict in judged.verdicts:
                if verdict.failed:
                    print("FAIL", verdict.failure_line(), flush=True)
            if judged.verdicts[-1].kind != self.setups[-1].kind:
                continue
            self.next_seed, loops = (
                judged.verdicts[-1].seed + 1,
                sum(each.loops_run for each in self.verdicts),
            )
            if self.next_seed % PROGRESS_EVERY == 0:
                print(f"{loops} loops have run; the next seed is {self.next_seed}", flush=True)
            if options.count is None and loops >= options.loops:
                return


def main() -> int:
    options = parse_options()
    pragmacc, folder = None if options.self_check else PRAGMACC, BUILD / "fuzz"
    setups = [
        Setup(pragmacc, folder / f"{kind}-{options.target}", kind, options.target, options.edits)
        for kind in ([options.kind] if options.kind else KINDS)
    ]
    if options.show:
        show(options.seed, setups[0])
        return 0
    for setup in setups:
        setup.prepare()
    campaign = Campaign(options, setups)
    with suppress(KeyboardInterrupt):
        campaign.run()
    print(*summary(campaign.verdicts, campaign.seconds, not options.self_check), sep="\n")
    print(f"To go on: --seed {campaign.next_seed}")
    failed = sum(verdict.failed for verdict in campaign.verdicts)
    if failed:
        print(f"Each failure is in {folder}/KIND-{options.target}/seed-N, with its commands in failure.txt.")
    print(f"{len(campaign.verdicts) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
