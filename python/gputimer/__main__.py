import sys

from gputimer.cli import main

sys.exit(main())
