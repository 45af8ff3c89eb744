"""The script that `--completion` prints, run in a real shell."""

import subprocess


def test_bash_completion_offers_flags_and_themes(logtui):
    script = logtui("--completion", "bash").out
    script += '\nCOMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _shtab_logtui; echo "${COMPREPLY[@]}"'

    def complete(*words):
        command = ["bash", "-c", script, "-", "logtui", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert (complete("--mark"), complete("--theme", "li")) == ("--markdown\n", "light\n")
