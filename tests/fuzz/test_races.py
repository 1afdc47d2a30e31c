"""ThreadSanitizer watches the runtime and the generated code while tiles and tasks run."""

from pathlib import Path

from tests.fuzz.groups.program import generate
from tests.fuzz.irregular import loops
from tests.fuzz.spellings import speller
from tests.fuzz.test_irregular import SEEDS as IRREGULAR_SEEDS
from tests.fuzz.test_irregular import without_false_pragmas
from tests.runtime.tasks import random_graphs
from tests.support.commands import Finished, attempt, run
from tests.support.paths import PRAGMACC, ROOT

FLAGS = ["-O1", "-g", "-fsanitize=thread"]
HARNESS = Path(__file__).with_name("harness.c")
SEEDS = range(101, 113)
SPELLING_SEEDS = range(2)

RACE = """
int cells[2], index_of[1000];
int main(void) {
  #pragma amt map assume(independent)
  for (int i = 0; i < 1000; i++) cells[index_of[i]] = i;
}
"""


def run_watched(source: str, arguments: list[str], folder: Path) -> list[Finished]:
    """libomp's Archer tool tells the sanitizer about OpenMP's barriers."""
    (folder / "program.c").write_text(source)
    run(
        [
            PRAGMACC,
            "clang-19",
            *FLAGS,
            f"-I{HARNESS.parent}",
            f"-I{HARNESS.parent}/spellings",
            f"-I{HARNESS.parent}/irregular",
            "-c",
            "program.c",
        ],
        folder,
    )
    run(["clang-19", *FLAGS, "-fopenmp", *sorted(folder.glob("*.o")), "-lm", "-o", "watched"], folder)
    archer = Path(run(["clang-19", "-print-resource-dir"], folder).stdout.strip()).parents[1] / "libarcher.so"
    env = {
        "PRAGMACC_FORCE": "1",
        "OMP_WAIT_POLICY": "passive",
        "OMP_TOOL_LIBRARIES": str(archer),
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1",
    }
    return [attempt(["./watched", *arguments], folder, env | {"OMP_NUM_THREADS": count}) for count in "36"]


def test_tiles_and_tasks_do_not_race(tmp_path: Path) -> None:
    sources = [HARNESS, ROOT / "tests/runtime/tasks/elsewhere.c", *sorted((ROOT / "runtime").glob("*/*.c"))]
    run(["clang-19", *FLAGS, "-fopenmp", "-D_GNU_SOURCE", "-c", *sources], tmp_path)
    assert any("data race" in each.stderr for each in run_watched(RACE, [], tmp_path)), "it sees no races"
    for program in map(generate, SEEDS):
        for finished in run_watched(program.source, program.ordinary.arguments, tmp_path):
            assert (finished.status, finished.stderr) == (0, ""), str(finished)
    irregular = [without_false_pragmas(loops.generate(seed), tmp_path) for seed in IRREGULAR_SEEDS[::4]]
    spelled = [speller.generate(seed)[0] for seed in SPELLING_SEEDS]
    for source in (random_graphs.program(0, 12), *spelled, *irregular):
        for finished in run_watched(source, [], tmp_path):
            assert (finished.status, finished.stderr) == (0, ""), str(finished)
