"""The entry point for `python -m logtui`."""

import sys

from logtui.cli.main import main

sys.exit(main())
