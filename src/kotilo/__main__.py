import sys

from kotilo.cli import main

sys.exit(main())
