import sys

from logtui.cli.main import main

sys.exit(main())
