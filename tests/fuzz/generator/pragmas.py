"""Spells a finished claim as a pragma, in any of the places where one may stand."""

from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.scope import Claim, Program, Truth
from tests.fuzz.generator.unit import Lines, indent


def reduce_clauses(program: Program, claim: Claim) -> list[str]:
    """One clause a variable, or one an operator."""
    if program.dice.chance(0.5):
        return [f"reduce({reduction})" for reduction in claim.reductions]
    variables: dict[str, list[str]] = {}
    for reduction in claim.reductions:
        operator, variable = reduction.split(": ")
        variables.setdefault(operator, []).append(variable)
    return [f"reduce({operator}: {', '.join(names)})" for operator, names in variables.items()]


def promises(program: Program, claim: Claim) -> list[str]:
    """A promise is trusted, so it is made only where the scenarios can keep it."""
    if claim.is_undecidable or claim.is_promised:
        is_honest = claim.may_promise and program.truth is not Truth.FALSE
        if is_honest and (claim.is_promised or program.dice.chance(0.6)):
            program.promises_independence = True
            return ["assume(independent)"]
        program.doubt(Truth.UNDECIDABLE)
    if claim.may_promise and program.dice.chance(0.05):
        program.promises_no_overlap = True
        return ["assume(noalias)"]
    return []


def pragma_words(program: Program, claim: Claim) -> list[str]:
    dice, reductions = program.dice, reduce_clauses(program, claim)
    others = promises(program, claim) + claim.clauses
    program.doubt(claim.truth)
    if dice.chance(0.15):
        others.append(f"name({program.unit.fresh('sweep')})")
    if dice.chance(0.05):
        others.append(f"threads({dice.pick('2', '3', program.unit.define('WORKERS', '', '(2 + 2)'))})")
    if reductions and claim.directive == "amt map" and dice.chance(0.7):
        return ["amt", *(["reduce"] if claim.is_inferable and dice.chance(0.3) else reductions), *others]
    clauses = reductions + others
    dice.shuffle(clauses)
    return [*claim.directive.split(), *clauses]


def annotate(program: Program, claim: Claim, loop: Lines) -> Lines:
    """Returns one statement."""
    words = pragma_words(program, claim)
    text = " ".join(words)
    placements = {"plain": 20, "macro": 1, "operator": 1, "continued": 1, "spaced": 1, "in-if": 1, "omp": 1}
    match program.dice.weighted(placements):
        case "macro":
            return [program.unit.define(program.unit.fresh("PARALLEL"), "", f'_Pragma("{text}")'), *loop]
        case "operator":
            return [f'_Pragma("{text}") {loop[0]}', *loop[1:]]
        case "continued":
            return [f"#pragma {words[0]} \\", *indent([" ".join(words[1:])]), *loop]
        case "spaced":
            return [f"#\t pragma  {words[0]} /* why */ {'  '.join(words[1:])} // so", *loop]
        case "in-if":
            return ["#if 0", "#pragma amt nonsense", "#else", f"#pragma {text}", "#endif", *loop]
        case "omp" if Feature.NO_OPENMP not in program.unit.features:
            return ["#pragma omp parallel for", f"#pragma {text}", *loop]
        case _:
            return [f"#pragma {text}", *loop]
