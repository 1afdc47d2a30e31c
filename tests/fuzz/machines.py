"""The machine that one run of a fuzzed program finds: its ranks, or the size and health of its GPU."""

from dataclasses import dataclass, field
from pathlib import Path

from tests.fuzz.generator.dice import Dice
from tests.support.commands import Finished, run
from tests.support.remote import TARGET_VARIABLES, mpirun

PLATFORM = Path(__file__).with_name("platform.ini")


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
        call = dice.pick("any", "cudaMalloc", "cudaLaunchKernel", "cudaMemcpyAsync", "cudaGraphLaunch")
        variables["CUDA_STANDIN_FAIL"] = (
            f"{call}:{dice.randint(1, 25 if call == 'any' else 5)}{dice.pick('', '+')}"
        )
    return Machine(variables=variables)


def draw_ranks(dice: Dice, has_gpus: bool) -> Machine:
    variables = {"PRAGMACC_PLATFORM": str(PLATFORM)} if dice.chance(0.7) else {}
    if has_gpus:
        variables["CUDA_STANDIN_DEVICES"] = str(dice.pick(1, 2, 3, 8, 8))
        variables["CUDA_STANDIN_MEMORY"] = dice.pick("64M", "64M", "64M", "100K")
    return Machine(mpirun(dice.pick(2, 2, 3, 3, 4, 4, 5, 6, 7, 8)), variables)


def draw_machine(target: str, dice: Dice, is_hostile: bool) -> Machine:
    if target == "cuda":
        return draw_gpu(dice, is_hostile)
    return Machine() if target == "cpu" else draw_ranks(dice, target == "mpi+cuda")


def outputs_on_target(target: str, seed: int, folder: Path) -> list[str]:
    """What ./fast prints when it is forced onto two of the target's machines."""
    dice, outputs = Dice(seed), []
    for machine in (draw_machine(target, dice, is_hostile=False) for _ in range(2)):
        env = {**TARGET_VARIABLES[target], **machine.variables, "PRAGMACC_FORCE": "1", "OMP_NUM_THREADS": "1"}
        outputs.append(run([*machine.launcher, "./fast"], folder, env).stdout)
    return outputs
