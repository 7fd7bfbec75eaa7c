import sys

from sandkeeper.gate.command import main

sys.exit(main(sys.argv[1:]))
