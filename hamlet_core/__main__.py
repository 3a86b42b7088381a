"""`python -m hamlet_core` is `hamletc`."""

import sys

from hamlet_core.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
