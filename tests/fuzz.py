"""Coverage-guided fuzzing of one parser, outside CI.

After `pip install atheris`, run `python -m tests.fuzz criu -max_total_time=180`.
"""

import os
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["logtui"]):
    from tests.mutations import SEEDS, check, mutated


def mutate(data, max_size, seed):
    """Damage whole lines as often as bytes, since the parsers' state is made of lines."""
    return (mutated(data, random.Random(seed)) if seed % 2 else atheris.Mutate(data, max_size))[:max_size]


def main():
    name, seed = SEEDS[sys.argv.pop(1)]
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as folder:
        # As in the tests: none of the developer's settings, and a crash raises its exception.
        os.environ.update(XDG_CONFIG_HOME=folder, LOGTUI_DEBUG="1")
        Path(corpus, "seed").write_bytes(seed)
        arguments = [*sys.argv, corpus, "-timeout=10", "-max_len=16384", f"-artifact_prefix={tempfile.gettempdir()}/"]
        atheris.Setup(arguments, lambda data: check(Path(folder), name, data), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
