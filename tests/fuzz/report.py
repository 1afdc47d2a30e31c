"""Sums up the verdicts of a fuzzing run."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tests.fuzz.generator.scope import Truth
from tests.fuzz.judge import Verdict

SEEDS_SHOWN = 12


def true_ones(verdicts: list[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.truth is Truth.TRUE]


def fast_share(verdicts: list[Verdict]) -> float:
    """Of the programs whose pragmas are all true, those in which every one took the fast path."""
    true = true_ones(verdicts)
    return sum(verdict.outcome == "fast" for verdict in true) / max(len(true), 1)


def outcome_counts(verdicts: list[Verdict]) -> Iterator[str]:
    for truth in Truth:
        outcomes = Counter(verdict.outcome for verdict in verdicts if verdict.truth is truth)
        if outcomes:
            counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
            yield f"{outcomes.total():6} {truth.name.lower():12} {counts}"


def seeds_by_reason(verdicts: list[Verdict]) -> Iterator[str]:
    seeds = defaultdict(list)
    for verdict in verdicts:
        seeds[f"{verdict.outcome}: {verdict.reason}"].append(str(verdict.seed))
    for reason, group in sorted(seeds.items(), key=lambda item: -len(item[1])):
        yield f"{len(group):6} {reason}"
        yield f"       seeds {' '.join(group[:SEEDS_SHOWN])}{' …' * (len(group) > SEEDS_SHOWN)}"


def fast_path_summary(verdicts: list[Verdict]) -> Iterator[str]:
    true = true_ones(verdicts)
    if misses := [verdict for verdict in true if verdict.outcome != "fast" and not verdict.failed]:
        yield "True pragmas that missed the fast path:"
        yield from seeds_by_reason(misses)
    threaded = sum(verdict.outcome == "fast" and verdict.used_threads for verdict in true)
    yield (
        f"{fast_share(verdicts):.1%} of {len(true)} programs with true pragmas took the fast path "
        f"on ordinary data, {threaded} of them on several threads."
    )
