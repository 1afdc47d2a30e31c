"""The machine that one run of a fuzzed program finds: its ranks, or the size and health of its GPU."""

from dataclasses import dataclass, field

from tests.fuzz.generator.dice import Dice
from tests.support.commands import Finished
from tests.support.remote import mpirun


@dataclass(frozen=True)
class Machine:
    launcher: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)

    def excuses(self, finished: Finished) -> bool:
        """A GPU that fails may stop the program, with a message. It must not change a result."""
        said_why = finished.stderr.startswith("pragmacc: ") and "CUDA stand-in" not in finished.stderr
        return "CUDA_STANDIN_FAIL" in self.variables and finished.status != 0 and said_why


def draw_gpu(dice: Dice, is_hostile: bool) -> Machine:
    variables = {"CUDA_STANDIN_SEED": str(dice.randrange(1000))}
    if is_hostile and dice.chance(0.4):
        variables["CUDA_STANDIN_MEMORY"] = dice.pick("2K", "8K", "30K", "100K", "1M")
    if is_hostile and dice.chance(0.2):
        call = dice.pick("any", "cudaMalloc", "cudaLaunchKernel", "cudaMemcpy")
        variables["CUDA_STANDIN_FAIL"] = (
            f"{call}:{dice.randint(1, 25 if call == 'any' else 5)}{dice.pick('', '+')}"
        )
    return Machine(variables=variables)


def draw_machine(target: str, dice: Dice, is_hostile: bool) -> Machine:
    if target == "cuda":
        return draw_gpu(dice, is_hostile)
    return Machine(mpirun(dice.pick(2, 2, 3, 3, 4, 5))) if target == "mpi" else Machine()
