#!/bin/sh
# The plugin takes one program here, not a command line.
exec "$KOTILO_PYTHON" -m kotilo.cluster.jobs cancel "$@"
