"""Random choices, and grammars whose rules are chosen at random."""

import random
from collections.abc import Callable, Mapping
from typing import Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

ALL_RULES: set[str] = set()


class Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.tastes: dict[str, int] = {}
        self.rules_used: set[str] = set()

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: Result) -> Result:
        return self.choice(options)

    def weighted(self, weights: Mapping[Result, float]) -> Result:
        return self.choices(list(weights), list(weights.values()))[0]

    def taste(self, rule: str) -> int:
        """Each program leaves some rules out and favours others, so that rare ones meet each other."""
        if rule not in self.tastes:
            self.tastes[rule] = self.pick(0, 1, 1, 3)
        return self.tastes[rule]


class Grammar(Generic[Arguments, Result]):
    """Weighted alternatives. At least one `basic` rule, which no taste leaves out, must always apply."""

    def __init__(self) -> None:
        self.rules: list[tuple[Callable[Arguments, Result | None], float, bool]] = []

    def rule(
        self, weight: float, basic: bool = False
    ) -> Callable[[Callable[Arguments, Result | None]], Callable[Arguments, Result | None]]:
        def register(rule: Callable[Arguments, Result | None]) -> Callable[Arguments, Result | None]:
            self.rules.append((rule, weight, basic))
            ALL_RULES.add(rule.__name__)
            return rule

        return register

    def expand(self, dice: Dice, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        weights = {rule: weight * (basic or dice.taste(rule.__name__)) for rule, weight, basic in self.rules}
        while True:
            rule = dice.weighted(weights)
            result = rule(*args, **kwargs)
            if result is not None:
                dice.rules_used.add(rule.__name__)
                return result
            del weights[rule]
