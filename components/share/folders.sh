#!/bin/sh
# usage: folders.sh ROOT OWNER SEAT...
# Makes what is missing under ROOT. Deletes nothing, and never looks inside a home.
set -eu

cd "$1"
owner=$2
shift 2

mkdir -p datasets models homes volumes
chmod 711 homes # A root that is squashed must get through, to mount them.
cd homes
for seat; do
  [ -d "$seat" ] || mkdir -m 700 -- "$seat"
  [ "$(stat -c %u -- "$seat")" = "${owner%:*}" ] || chown -h -- "$owner" "$seat"
done
