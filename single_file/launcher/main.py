"""The single file's entry point, which starts logtui or says in one line why it cannot."""

import os
import sys

from single_file.launcher.fit import Box, misfit

_BAD_USAGE = 2
_INTERRUPTED = 130
_ARCHIVE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def launch(python, machine, glibc, build):
    # type: (str, str, tuple[int, ...], str) -> None
    """Run logtui and exit. The arguments say what the file was built for, and name its unpacked copy."""
    complaint = misfit(Box(python, "Linux", machine, glibc), Box.here())
    if complaint:
        _refuse(complaint)

    # The other modules may need the Python that the file was built for.
    from single_file.launcher import isolation

    isolation.keep_only_standard_library()
    from single_file.launcher.copies import CannotUnpackError, unpacked_packages

    try:
        isolation.use_packages(unpacked_packages(_ARCHIVE, build))
    except CannotUnpackError as error:
        _refuse(str(error))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)

    from logtui.cli.main import main

    sys.exit(main())


def _refuse(message):
    # type: (str) -> None
    sys.stderr.write("logtui: " + message + "\n")
    sys.exit(_BAD_USAGE)
