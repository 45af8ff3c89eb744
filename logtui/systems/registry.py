"""The systems, in the order in which they are asked: a Buildkite log may quote Toil, which may quote Slurm."""

from logtui.systems.base import System
from logtui.systems.buildkite.system import Buildkite
from logtui.systems.criu.system import Criu
from logtui.systems.mmcloud.system import MMCloud
from logtui.systems.plain.system import Plain
from logtui.systems.slurm.system import Slurm
from logtui.systems.toil.system import Toil

KNOWN_SYSTEMS: tuple[System, ...] = (
    MMCloud(),
    Criu(),
    Buildkite(),
    Toil(),
    Slurm(),
)
FALLBACK = Plain()
FORMATS = tuple(format for system in (*KNOWN_SYSTEMS, FALLBACK) for format in system.formats)
