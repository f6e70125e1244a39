#!/usr/bin/env python3
"""The same entry point as the `whetstone` command."""

import sys

from whetstone.cli import main

if __name__ == "__main__":
    sys.exit(main())
