"""Loop nests as data. In their text, `A[i;j]` is an element, whatever the array's layout."""

from dataclasses import dataclass, field


@dataclass
class For:
    counter: str
    first: str
    end: str
    body: list["For | str"]
    is_free: bool = False  # its iterations may run in any order
    goes_down: bool = False


Body = list[For | str]


@dataclass
class Nest:
    """One spelling. Its sizes are n, m and p, and its scalars s, t and u."""

    pragma: str
    loop: For
    scratch: dict[str, str] = field(default_factory=dict)  # by name, the length
    scratch_depth: int = 0  # the loops around the iteration that uses it


def free(counter: str, first: str, end: str, *body: For | str) -> For:
    return For(counter, first, end, [part for part in body if part], is_free=True)


def ordered(counter: str, first: str, end: str, *body: For | str) -> For:
    return For(counter, first, end, [part for part in body if part])


def backwards(counter: str, first: str, end: str, *body: For | str) -> For:
    return For(counter, first, end, [part for part in body if part], goes_down=True)


def loops_in(body: Body) -> list[For]:
    return [loop for part in body if isinstance(part, For) for loop in (part, *loops_in(part.body))]
