"""Statements that make a pragma false, and ones that leave it true but hide the reason."""

from tests.fuzz.generator.accesses import owned_indices, spell, target
from tests.fuzz.generator.arrays import index_array, output_field, private_field, shape_of
from tests.fuzz.generator.datatypes import DOUBLE, INT, UNSIGNED
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.expressions import condition, expression, load, new_flag
from tests.fuzz.generator.functions import outline
from tests.fuzz.generator.loops import loop, open_loop
from tests.fuzz.generator.reductions import new_accumulator, new_result
from tests.fuzz.generator.scalars import outer_scalar
from tests.fuzz.generator.scope import Field, Scope, Truth
from tests.fuzz.generator.space import Counter, Index
from tests.fuzz.generator.subscripts import subscript
from tests.fuzz.generator.unit import Home, Lines
from tests.fuzz.generator.values import Value, assign, real_part, signed, unsigned, update

FLAWS: Grammar[[Scope], Lines] = Grammar()
OBSCURITIES: Grammar[[Scope], Lines] = Grammar()


def flaw(scope: Scope) -> Lines:
    scope.program.doubt(Truth.FALSE)
    scope.nest.claim.is_inferable = False  # a bare `amt reduce` could take the flaw for an inexact sum
    return FLAWS.expand(scope.dice, scope)


def publish(scope: Scope, value: Value) -> str:
    """Stores a value where a wrong one would show."""
    field = output_field(scope)
    return update(scope.unit, target(scope, field), field.type, value)


def parallel_counter(scope: Scope) -> Counter:
    return scope.counters[scope.dice.choice(scope.nest.parallel)]


def foreign_element(scope: Scope, field: Field) -> str:
    """Usually an element that another iteration owns."""
    indices, axis = owned_indices(scope, field), parallel_counter(scope).axis
    dimension = field.axes.index(axis)
    others = [subscript(scope, axis, field.ghost, may_depend_on_data=True) for _ in range(8)]
    indices[dimension] = next((index for index in others if index != indices[dimension]), Index())
    return spell(scope, field, indices)


@FLAWS.rule(5, basic=True)
def read_of_a_neighbour(scope: Scope) -> Lines:
    field = output_field(scope)
    foreign = Value.of(foreign_element(scope, field), field.type)
    test = scope.dice.weighted({"": 3, "data": 1, "flag": 1})
    guard = f"if ({condition(scope) if test == 'data' else new_flag(scope)}) " if test else ""
    return [guard + update(scope.unit, target(scope, field), field.type, foreign)]


@FLAWS.rule(2.5)
def write_to_a_neighbour(scope: Scope) -> Lines:
    field = output_field(scope)
    places = [target(scope, field), foreign_element(scope, field)]
    return [
        scope.dice.pick(assign, update)(scope.unit, place, field.type, expression(scope)) for place in places
    ]


@FLAWS.rule(1.5)
def neighbour_through_a_callee(scope: Scope) -> Lines:
    field = output_field(scope)
    pointer = f"{field.type.spelling} *"
    body = [update(scope.unit, "(*to)", field.type, Value.of("(*from)", field.type))]
    arguments = {
        f"{pointer}to": f"&{target(scope, field)}",
        f"const {pointer}from": f"&{foreign_element(scope, field)}",
    }
    return [f"{outline(scope, 'void', body, arguments)};"]


@FLAWS.rule(1.5)
def shared_element(scope: Scope) -> Lines:
    left_out = parallel_counter(scope).axis
    axes = tuple(axis for axis in scope.counters if axis is not left_out)[:3]
    field = private_field(scope.program, "shared", scope.program.any_type(), axes)
    return [update(scope.unit, spell(scope, field, scope.positions(axes)), field.type, expression(scope))]


@FLAWS.rule(2.5)
def carried_scalar(scope: Scope) -> Lines:
    scalar = outer_scalar(scope, scope.program.any_type())
    write = assign(scope.unit, scalar.spelling, scalar.type, expression(scope))
    use = publish(scope, Value.of(scalar.spelling, scalar.type))
    return [use, write] if scope.dice.chance(0.5) else [f"if ({condition(scope)}) {write}", use]


@FLAWS.rule(1.5)
def work_array_partly_filled(scope: Scope) -> Lines:
    axis = scope.program.short_axes[0]
    work = private_field(scope.program, "work", scope.program.any_type(), (axis,))
    header, inner = open_loop(scope, axis, whole=scope.dice.chance(0.5))
    write = assign(scope.unit, spell(inner, work, inner.positions(work.axes)), work.type, expression(inner))
    fill = loop(scope.dice, header, [f"if ({condition(inner)}) {write}"])
    header, inner = open_loop(scope, axis, whole=True)
    use = publish(inner, Value.of(spell(inner, work, inner.positions(work.axes)), work.type))
    return [*fill, *loop(scope.dice, header, [use])]


@FLAWS.rule(1.5)
def colliding_scatter(scope: Scope) -> Lines:
    counter = parallel_counter(scope)
    where = index_array(scope.program, shape_of((counter.axis,)), "make_indices", counter.axis.size)
    field = private_field(scope.program, "scattered", scope.program.any_type(), (counter.axis,))
    return [
        update(
            scope.unit, field.array.at([Index(where.at([counter.position]))]), field.type, expression(scope)
        )
    ]


@FLAWS.rule(1)
def unnamed_accumulator(scope: Scope) -> Lines:
    return [f"{new_result(scope, UNSIGNED, '1')} += {unsigned(scope.unit, expression(scope))};"]


@FLAWS.rule(2)
def misused_accumulator(scope: Scope) -> Lines:
    total, term = new_accumulator(scope, "+", UNSIGNED, "1"), unsigned(scope.unit, expression(scope))
    misuses = [
        publish(scope, Value.of(total, UNSIGNED)),
        f"{total} *= 3;",
        f"{total} = {term} - {total};",
        f"if ({total} % 8 == 1) {total} += 3;",
        f"if ({condition(scope)}) {total} = 0;",
        f"{total} += {total} >> 3;",
    ]
    return [f"{total} += {term};", scope.dice.choice(misuses)]


@FLAWS.rule(1)
def wrong_operator(scope: Scope) -> Lines:
    total = new_accumulator(scope, scope.dice.pick("max", "*", "|"), UNSIGNED, "9")
    term = unsigned(scope.unit, expression(scope))
    return [scope.dice.pick(f"{total} += {term};", f"if ({term} < {total}) {total} = {term};")]


@FLAWS.rule(0.7)
def follower_of_a_loser(scope: Scope) -> Lines:
    """It looks like argmax, but counts the records, or notes the value that was beaten."""
    best, other = new_accumulator(scope, "max", INT, "-99"), new_result(scope, INT, "0")
    rival = signed(scope.unit, load(scope))
    return [
        f"if ({rival} > {best}) {{ {scope.dice.pick(f'{other}++', f'{other} = {best}')}; {best} = {rival}; }}"
    ]


@FLAWS.rule(0.7)
def fraction_into_an_integer(scope: Scope) -> Lines:
    """Each step truncates, so the order matters."""
    return [f"{new_accumulator(scope, '+', INT, '0')} += {signed(scope.unit, load(scope))} * 0.3;"]


@FLAWS.rule(1)
def callee_with_state(scope: Scope) -> Lines:
    body = ["static unsigned calls;", "return calls = 5 * calls + 1;"]
    return [publish(scope, Value.of(outline(scope, "unsigned", body), UNSIGNED))]


@FLAWS.rule(0.7)
def output(scope: Scope) -> Lines:
    scope.unit.require("int printf(const char *, ...);")
    value = signed(scope.unit, load(scope))
    call = scope.dice.pick(f'printf("%d\\n", (int){value})', f'show_integer("seen", {value})')
    return [f"if ({parallel_counter(scope).position} < 4) {call};"]


@FLAWS.rule(1)
def exit_from_the_nest(scope: Scope) -> Lines:
    label = scope.unit.fresh("done")
    scope.unit.epilogue.insert(0, f"{label}:;")
    return [f"if ({signed(scope.unit, load(scope))} == 5) goto {label};"]


@OBSCURITIES.rule(1, basic=True)
def call_without_a_body(scope: Scope) -> Lines:
    scope.nest.claim.is_undecidable = True
    return [publish(scope, Value.of(f"opaque({real_part(expression(scope))})", DOUBLE))]


@OBSCURITIES.rule(2)
def scatter_by_permutation(scope: Scope) -> Lines | None:
    if scope.nest.claim.is_pointwise or len(scope.nest.parallel) > 1:
        return None
    scope.nest.claim.is_undecidable = True
    counter = parallel_counter(scope)
    where = index_array(scope.program, shape_of((counter.axis,)), "make_permutation", counter.axis.size)
    field = private_field(scope.program, "scattered", scope.program.any_type(), (counter.axis,))
    return [
        update(
            scope.unit, field.array.at([Index(where.at([counter.position]))]), field.type, expression(scope)
        )
    ]


@OBSCURITIES.rule(0.3)
def volatile_read(scope: Scope) -> Lines:
    scope.program.doubt(Truth.UNDECIDABLE)
    name = scope.unit.fresh("port")
    return [publish(scope, Value.of(scope.unit.bind(name, f"volatile int {name}", "4", Home.GLOBAL), INT))]
