"""The command that runs the benchmarks, or some of them, and prints their figures."""

import argparse
import compileall
import shutil
import sys
import tempfile
from pathlib import Path

import logtui
from benchmarks import declared, fleet, history, hostile, huge, live, remote, size, threads

PARTS = {
    part.__name__: part
    for part in (
        size.usual,
        huge.criu,
        size.keys,
        size.merged_keys,
        huge.others,
        huge.dense,
        declared.json_lines,
        declared.start_up,
        declared.large_jobs,
        huge.comparison,
        huge.shared_log,
        huge.workflows,
        size.trees,
        fleet.fleet,
        threads.threads,
        history.recent,
        history.board,
        history.tasks,
        live.following,
        live.appends,
        remote.remote,
        hostile.bad_input,
        hostile.long_lines,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="It needs Linux, tmux and 15 GB of disk.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the inputs here, and use them again next time")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no part is called {unknown.pop()}")
    if not shutil.which("tmux"):
        sys.exit("The benchmarks drive a real terminal: install tmux.")
    compileall.compile_dir(Path(logtui.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        for name in options.parts or PARTS:
            for what, figure in PARTS[name](folder):
                print(f"{what:62} {figure}", flush=True)


main()
