"""Builds timer.c with an MPI library, runs it, and checks that this library is what ran."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = [str(HERE / name) for name in ["timer.c", "cases.c", "measure.c", "pair.c"]]
JOB_LIMIT_SECONDS = 600
CPUS = len(os.sched_getaffinity(0))


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Family:
    """Settings are variables for the launcher's environment, as the library's manual gives them."""

    name: str
    launcher_says: str
    library_says: str  # Its group is the version.
    always: str = ""
    roomy: str = ""
    crowded: str = ""
    tcp: str = ""


# Intel MPI's launcher is a Hydra too, and so comes before MPICH.
FAMILIES = [
    Family("Sluice", "Sluice", r"Sluice (\S+)", tcp="SLUICE_TRANSPORT=tcp"),
    Family(
        "Intel MPI",
        r"Intel\(R\) MPI",
        r"Intel\(R\) MPI Library (\S+)",
        always="I_MPI_FABRICS=shm",
        crowded="I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1",
        tcp="I_MPI_FABRICS=ofi I_MPI_COLL_INTRANODE=pt2pt FI_PROVIDER=tcp FI_TCP_IFACE=lo",
    ),
    Family(
        "MPICH",
        "HYDRA",
        r"MPICH Version:\s*(\S+)",
        roomy="HYDRA_BINDING=core",
        crowded="MPIR_CVAR_ENABLE_HEAVY_YIELD=1",
        tcp="MPIR_CVAR_NOLOCAL=1 FI_PROVIDER=tcp FI_TCP_IFACE=lo UCX_TLS=tcp,self "
        "UCX_NET_DEVICES=lo",
    ),
    Family(
        "Open MPI",
        "Open MPI|OpenRTE",
        r"Open MPI v([^,\s]+)",
        always="OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1",
        crowded="OMPI_MCA_rmaps_base_oversubscribe=1 "
        "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
        tcp="OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo",
    ),
]


def output_of(command: list[str], settings: dict[str, str]) -> str:
    """A launcher that is too slow is asked to end, which lets it end its ranks."""
    done = subprocess.run(
        ["timeout", "--foreground", "-k5", str(JOB_LIMIT_SECONDS), *command],
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise Failure(f"{shlex.join(command[:3])} ... ended with {done.returncode}\n{done.stderr}")
    return done.stdout


def family_of(launcher: Path, settings: dict[str, str]) -> Family:
    text = output_of([str(launcher), "--version"], settings)
    for family in FAMILIES:
        if re.search(family.launcher_says, text):
            return family
    raise Failure(f"{launcher} is not of {', '.join(family.name for family in FAMILIES)}")


class Library:
    def __init__(self, place: Path, program: Path, sluice: Path) -> None:
        """`place` is a prefix, or a wrapper such as /usr/bin/mpicc.mpich."""
        wrapper = (place / "bin/mpicc" if place.is_dir() else place).absolute()
        self.prefix = wrapper.parent.parent.resolve()
        self.launcher = wrapper.with_name(wrapper.name.replace("mpicc", "mpiexec"))
        if "mpicc" not in wrapper.name or not self.launcher.exists():
            raise Failure(f"{place} is neither a prefix with bin/mpiexec nor an mpicc beside one")
        self.settings = {"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}
        self.family = family_of(self.launcher, self.settings)
        if self.family.name == "Intel MPI":
            providers = next(self.prefix.rglob("libtcp-fi.so"), self.prefix / "lib/none").parent
            self.settings |= {"I_MPI_ROOT": str(self.prefix), "FI_PROVIDER_PATH": str(providers)}
        self.program = program
        self.name = self.family.name  # The first job adds the version.
        self.build(wrapper, sluice)

    def build(self, wrapper: Path, sluice: Path) -> None:
        """Intel MPI's runtime comes with no wrapper or header, but has the ABI of Sluice's."""
        lib = self.prefix / "lib"
        words = ["-O2", "-D_GNU_SOURCE", *SOURCES, "-o", str(self.program), "-ldl"]
        if wrapper.exists():
            command = [str(wrapper), *words]
        else:
            command = ["cc", f"-I{sluice}/include", *words, f"-L{lib}", "-lmpi"]
        # Conda's wrappers would ask for conda's compiler, and leave the library to be found.
        search = ["-Xlinker", f"-rpath={lib}", "-Wl,--disable-new-dtags"]
        output_of(command + search, dict.fromkeys(["MPICH_CC", "OMPI_CC", "I_MPI_CC"], "cc"))

    def run(self, ranks: int, transport: str, words: list[str]) -> list[str]:
        family = self.family
        chosen = [family.always, family.crowded if ranks > CPUS else family.roomy]
        chosen += [family.tcp] if transport == "tcp" else []
        settings = self.settings | dict(word.split("=") for word in " ".join(chosen).split())
        command = [str(self.launcher), "-n", str(ranks), str(self.program), *words]
        size, file, version, *lines = output_of(command, settings).splitlines()
        found = re.match(family.library_says, version)
        if not found or not Path(file).resolve().is_relative_to(self.prefix):
            raise Failure(f"{file} ({version}) ran in place of the {family.name} in {self.prefix}")
        if int(size) != ranks:
            raise Failure(f"{self.launcher} started jobs of {size} in place of one of {ranks}")
        self.name = f"{family.name} {found[1]}"
        return lines

    def time(
        self, ranks: int, transport: str, cases: list[str], batch_seconds: float, batches: int
    ) -> list[list[float]]:
        """For each CASE:BYTES, the seconds of one operation in each batch."""
        lines = self.run(ranks, transport, [str(batch_seconds), str(batches), *cases])
        if len(lines) != len(cases):
            raise Failure(f"{self.name} gave {len(lines)} lines for {len(cases)} cases")
        return [[float(word) for word in line.split()] for line in lines]


def show_bytes(count: int) -> str:
    for unit, size in [("MiB", 1 << 20), ("KiB", 1 << 10)]:
        if count >= size and count % size == 0:
            return f"{count // size} {unit}"
    return f"{count:,} B"


def show_figure(value: float) -> str:
    """With three digits at least, and no exponent."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
