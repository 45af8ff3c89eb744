"""The web addresses of jobs and builds, from the templates under `[links]` in the settings."""

from collections.abc import Mapping
from urllib.parse import quote

from logtui.settings import config_file
from logtui.support.errors import LogtuiError
from logtui.systems.registry import KNOWN_SYSTEMS

_BUILD = "build"
_SYSTEMS_WITH_IDS = {system.name: system for system in KNOWN_SYSTEMS if system.scheme}


class Links:
    """The user's templates, which are filled in for one id at a time. An id with no template gets ""."""

    def __init__(self, templates: Mapping[str, str]) -> None:
        """Raises `LogtuiError` for a template that nothing would use."""
        names = [*_SYSTEMS_WITH_IDS, _BUILD]
        if unknown := templates.keys() - names:
            raise LogtuiError(f"{config_file()}: [links] has no {min(unknown)!r}; its keys are {', '.join(names)}")
        self._templates = templates

    def to_job(self, job_id: str, system_name: str | None = None) -> str:
        """The address of a job, if its id is a real one. With no system given, the id's form decides which it is."""
        for name, system in _SYSTEMS_WITH_IDS.items():
            if system_name in (name, None) and system.is_job_id(job_id):
                return self._filled(name, job_id)
        return ""

    def to_build(self, number: str) -> str:
        return self._filled(_BUILD, number)

    def _filled(self, name: str, value: str) -> str:
        return self._templates.get(name, "").replace("{id}", quote(value, safe=""))
