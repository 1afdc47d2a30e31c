"""Scenarios: ordinary ones, on which every guard should pass, and hostile ones, which guards must notice."""

from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.layouts import Array, NamedArray, PointedArray, RowTable
from tests.fuzz.generator.scenario import RowOrder, Scenario
from tests.fuzz.generator.scope import Program

MOST_ELEMENTS = 20_000_000

# A rule changes the scenario and returns a label.
HOSTILITIES: Grammar[[Program, Scenario], str] = Grammar()


def ordinary(program: Program) -> Scenario:
    dice, unit, scenario = program.dice, program.unit, Scenario()
    for size in program.sizes:
        scenario.sizes[size.name] = dice.randint(
            max(size.minimum, (2 * size.capacity + 2) // 3), size.capacity
        )
    scenario.flags = {flag: dice.randint(0, 1) for flag in unit.flags}
    scenario.padding = {pitch: dice.pick(0, 0, 1, 5) for pitch in unit.pitches}
    orders = [RowOrder.ASCENDING, RowOrder.ASCENDING, RowOrder.DESCENDING, RowOrder.SHUFFLED]
    scenario.row_orders = {table.name: dice.choice(orders) for table in row_tables(program)}
    if dice.chance(0.4):
        lay_side_by_side(program, scenario)
    return scenario


def hostile(program: Program) -> Scenario:
    scenario = ordinary(program)
    scenario.lodgings.clear()
    labels = [HOSTILITIES.expand(program.dice, program, scenario) for _ in range(program.dice.pick(1, 1, 2))]
    scenario.label = ", ".join(labels)
    evict_what_does_not_fit(program, scenario)
    return scenario


def row_tables(program: Program) -> list[RowTable]:
    return [array for array in program.arrays if isinstance(array, RowTable)]


def has_promised(program: Program) -> bool:
    return program.promises_no_overlap or program.promises_independence


def can_host(host: Array, guest: Array) -> bool:
    is_automatic = isinstance(host, NamedArray) and host.is_automatic
    return host is not guest and host.element == guest.element and host.may_overlap and not is_automatic


def lodging_pairs(program: Program) -> list[tuple[Array, PointedArray]]:
    guests = [array for array in program.arrays if isinstance(array, PointedArray) and array.may_overlap]
    return [(host, guest) for guest in guests for host in program.arrays if can_host(host, guest)]


def evict_what_does_not_fit(program: Program, scenario: Scenario) -> None:
    """A true array cannot grow to hold a guest."""
    arrays = {array.name: array for array in program.arrays}
    for guest, (host, offset) in list(scenario.lodgings.items()):
        if isinstance(arrays[host], NamedArray) and offset + arrays[guest].span(scenario) > arrays[host].span(
            scenario
        ):
            del scenario.lodgings[guest]


def can_alternate(host: RowTable, guest: RowTable, scenario: Scenario) -> bool:
    """Each row grows by one of the other table, so many short rows beside long ones would fill the memory."""
    rows = max(table.span(scenario) // max(table.row_length(scenario), 1) for table in (host, guest))
    return rows * (host.row_length(scenario) + guest.row_length(scenario)) <= MOST_ELEMENTS


def lay_side_by_side(program: Program, scenario: Scenario) -> None:
    """Two arrays touch but do not overlap: end to end, or with their rows alternating."""
    pairs = [(host, guest) for host, guest in lodging_pairs(program) if isinstance(host, PointedArray)]
    if not pairs:
        return
    host, guest = program.dice.choice(pairs)
    offset = host.span(scenario)
    if isinstance(host, RowTable) and isinstance(guest, RowTable) and can_alternate(host, guest, scenario):
        offset = host.row_length(scenario)
        scenario.padding |= {host.name: guest.row_length(scenario), guest.name: offset}
    scenario.lodgings[guest.name] = (host.name, offset)


@HOSTILITIES.rule(3, basic=True)
def awkward_sizes(program: Program, scenario: Scenario) -> str:
    for size in program.sizes:
        if program.dice.chance(0.6):
            value = program.dice.pick(-1, 0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 257)
            scenario.sizes[size.name] = min(max(value, size.minimum), size.capacity)
    return "awkward sizes"


@HOSTILITIES.rule(1, basic=True)
def nans(_program: Program, scenario: Scenario) -> str:
    scenario.with_nans = True
    return "NaNs"


@HOSTILITIES.rule(6, basic=True)
def overlap(program: Program, scenario: Scenario) -> str | None:
    if has_promised(program) or not (pairs := lodging_pairs(program)):
        return None
    dice, (host, guest) = program.dice, program.dice.choice(pairs)
    span, row = host.span(scenario), (host.shape.extents(scenario) or [1])[-1]
    offset = dice.pick(0, 0, 0, 1, 1, 2, 3, row, span - 1, max(span - row, 0), dice.randrange(span))
    scenario.lodgings[guest.name] = (host.name, offset)
    if isinstance(host, RowTable) and isinstance(guest, RowTable):
        scenario.padding[guest.name] = scenario.padding[host.name]
        scenario.row_orders[guest.name] = dice.pick(scenario.row_orders[host.name], RowOrder.DESCENDING)
    return f"{guest.name} at {host.name} + {offset}"


@HOSTILITIES.rule(3, basic=True)
def pitch_too_small(program: Program, scenario: Scenario) -> str | None:
    if has_promised(program) or not program.unit.pitches:
        return None
    pitch = program.dice.choice(program.unit.pitches)
    scenario.padding[pitch] = -program.dice.pick(1, 1, 2, 3, 5, 1_000_000)
    return f"{pitch} too tight"


@HOSTILITIES.rule(3, basic=True)
def shared_row(program: Program, scenario: Scenario) -> str | None:
    if has_promised(program) or not row_tables(program):
        return None
    table = program.dice.choice(row_tables(program))
    scenario.row_orders[table.name] = RowOrder.ONE_SHARED
    return f"{table.name} shares a row"
