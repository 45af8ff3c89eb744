"""The systems, in the order in which they are asked: a Buildkite log may quote Toil, which may quote Slurm."""

from logtui.systems.buildkite import Buildkite
from logtui.systems.criu import Criu
from logtui.systems.mmcloud import MMCloud
from logtui.systems.plain import Plain
from logtui.systems.slurm import Slurm
from logtui.systems.system import System
from logtui.systems.toil import Toil

KNOWN_SYSTEMS: tuple[System, ...] = (
    MMCloud(),
    Criu(),
    Buildkite(),
    Toil(),
    Slurm(),
)
FALLBACK = Plain()
FORMATS = tuple(format for system in (*KNOWN_SYSTEMS, FALLBACK) for format in system.formats)
