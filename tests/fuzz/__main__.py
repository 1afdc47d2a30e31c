"""Compares seeded random loop programs, built by pragmacc, with their plain builds."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.fuzz.judge import Setup, Verdict, judge
from tests.fuzz.kinds import KINDS
from tests.fuzz.report import fast_path_summary, outcome_counts
from tests.support.paths import BUILD, PRAGMACC
from tests.support.remote import TARGET_VARIABLES

PROGRESS_EVERY = 250


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument(
        "--seed", type=int, default=1, help="of the first program; the others count up from it"
    )
    parser.add_argument("--count", type=int, default=5000, help="how many programs (default: %(default)s)")
    parser.add_argument(
        "--kind", choices=KINDS, default="loops", help="single loops, or time loops and pipelines"
    )
    parser.add_argument(
        "--target",
        choices=TARGET_VARIABLES,
        default="cpu",
        help="cuda is the stand-in; only cpu is also rewritten",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many at a time")
    parser.add_argument("--show", action="store_true", help="print the seed's program and its runs, and stop")
    parser.add_argument(
        "--self-check", action="store_true", help="check the programs for undefined behaviour"
    )
    parser.add_argument(
        "--no-rewrite", action="store_true", help="try only the wrapper, which halves the time"
    )
    return parser.parse_args()


def show(seed: int, kind: str) -> None:
    program = KINDS[kind](seed)
    print(f"/* Seed {seed}: {program.truth.name.lower()}. Link with tests/fuzz/harness.c. Arguments:")
    for run in [program.ordinary, *program.hostile]:
        print(f" *   {run.label}: {' '.join(run.arguments)}")
    print(f" */\n{program.source}", end="")


def judge_all(seeds: range, setup: Setup, jobs: int) -> list[Verdict]:
    verdicts: list[Verdict] = []
    with ProcessPoolExecutor(jobs) as pool:
        for verdict in pool.map(partial(judge, setup=setup), seeds):
            verdicts.append(verdict)
            if verdict.failed:
                print("FAIL", verdict.failure_line(), flush=True)
            if len(verdicts) % PROGRESS_EVERY == 0:
                print(f"{len(verdicts)} of {len(seeds)}", flush=True)
    return verdicts


def main() -> int:
    options = parse_options()
    if options.show:
        show(options.seed, options.kind)
        return 0
    pragmacc = None if options.self_check else PRAGMACC
    folder = BUILD / "fuzz" / f"{options.kind}-{options.target}"
    rewrites = options.target == "cpu" and not options.no_rewrite
    setup = Setup(pragmacc, folder, options.kind, rewrites, options.target)
    setup.prepare()
    verdicts = judge_all(range(options.seed, options.seed + options.count), setup, options.jobs)
    print(*outcome_counts(verdicts), sep="\n")
    if not options.self_check:
        print(*fast_path_summary(verdicts), sep="\n")
    failed = sum(verdict.failed for verdict in verdicts)
    if failed:
        print(f"Each failure is saved in {setup.folder}/seed-N, with its commands in failure.txt.")
    print(f"{len(verdicts) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
