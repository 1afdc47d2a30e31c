"""Sums up the verdicts of a fuzzing run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from tests.fuzz.bench import Seconds
from tests.fuzz.generator.scope import Truth
from tests.fuzz.verdicts import Verdict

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
        seeds[f"{verdict.kind} {verdict.outcome}: {verdict.reason}"].append(str(verdict.seed))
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


def table(title: str, verdicts: list[Verdict], keys: Callable[[Verdict], Iterable[str]]) -> Iterator[str]:
    groups = defaultdict(list)
    for verdict in verdicts:
        for key in keys(verdict):
            groups[key].append(verdict)
    yield f"{'programs':>8} {'loops run':>9} {'fast':>6} {'failed':>6}  {title}"
    for key, group in sorted(groups.items()):
        loops, failed = sum(each.loops_run for each in group), sum(each.failed for each in group)
        yield f"{len(group):8} {loops:9} {sum(each.outcome == 'fast' for each in group):6} {failed:6}  {key}"


def language(verdict: Verdict) -> list[str]:
    recipe = verdict.recipe
    return [*recipe.meaning.split(), *recipe.dialect_flags[:1]] or ["none"]


def cost(verdicts: list[Verdict], seconds: Seconds) -> str:
    loops, written = sum(each.loops_run for each in verdicts), sum(each.loops for each in verdicts)
    total = sum(seconds.values())
    by_cost = sorted(seconds, key=lambda stage: -seconds[stage])
    stages = ", ".join(f"{stage} {seconds[stage] / total:.0%}" for stage in by_cost)
    return (
        f"{loops} annotated loops ran and agreed, of {written} in {len(verdicts)} programs.\n"
        f"Each took {total / max(loops, 1):.3f} processor seconds: {stages}."
    )


def summary(verdicts: list[Verdict], seconds: Seconds, has_paths: bool) -> Iterator[str]:
    yield from table("kind", verdicts, lambda each: [each.kind + ", rewritten" * each.recipe.rewrites])
    yield from table("build", verdicts, lambda each: [f"{each.recipe.compiler} {each.recipe.optimisation}"])
    yield from table("language flag", verdicts, language)
    yield from table("hazard", verdicts, lambda each: each.hazards or ["none"])
    if any(verdict.edit for verdict in verdicts):
        yield from table("change after a rewrite", verdicts, lambda each: [each.edit] if each.edit else [])
    yield from outcome_counts(verdicts)
    if has_paths:
        yield from fast_path_summary(verdicts)
    yield cost(verdicts, seconds)
