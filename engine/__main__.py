import sys

from tuftfx.cli import main

sys.exit(main())
