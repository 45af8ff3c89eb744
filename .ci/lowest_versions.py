"""Print each of logtui's dependencies, pinned to the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
for dependency in project["dependencies"]:
    pinned, found = re.subn(r">=([\d.]+)(?:,<[\d.]+)?", r"==\1", dependency, count=1)
    if not found:
        raise SystemExit(f"{dependency} has no lowest version")
    print(pinned)
