"""Running programs on the stand-in GPU, and on several MPI ranks of this machine."""

from tests.support.paths import STANDIN_TOOLKIT

TARGET_VARIABLES = {
    "cpu": {},
    "cuda": {"CUDA_HOME": str(STANDIN_TOOLKIT)},
    "mpi": {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        "OMPI_MCA_mpi_yield_when_idle": "1",
    },
}
TARGET_VARIABLES["mpi+cuda"] = TARGET_VARIABLES["mpi"] | TARGET_VARIABLES["cuda"]


def mpirun(ranks: int) -> list[str]:
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]
