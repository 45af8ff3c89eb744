"""The systems, in the order in which they are asked: a Buildkite log may quote Toil, which may quote Slurm."""

from logtui.systems.buildkite import Buildkite
from logtui.systems.criu import Criu
from logtui.systems.mmcloud import MMCloud
from logtui.systems.plain import Plain
from logtui.systems.slurm import Slurm
from logtui.systems.system import System
from logtui.systems.toil import Toil

SYSTEMS: tuple[System, ...] = (
    MMCloud(),
    Criu(),
    Buildkite(),
    Toil(),
    Slurm(),
    Plain(),
)
FORMATS = tuple(format for system in SYSTEMS for format in system.formats)
