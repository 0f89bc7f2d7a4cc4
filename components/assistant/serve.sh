#!/bin/sh
# usage: serve.sh FILE COMMAND...
# Waits for FILE, which `olympiad push` writes with the model, and then runs the model's server.
# A server that failed for lack of its model would be started again only minutes later.
trap exit TERM
[ -e "$1" ] || echo "The model is not on the share yet. Run \`olympiad push\`."
until [ -e "$1" ]; do sleep 2; done
shift
exec "$@"
