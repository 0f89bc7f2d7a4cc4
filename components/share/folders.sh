#!/bin/sh
# usage: folders.sh ROOT OWNER HOME...
# Makes what is missing under ROOT. Deletes nothing, and never looks inside a home.
set -eu

cd "$1"
owner=$2
shift 2

mkdir -p datasets models homes volumes
# A root that is squashed must get through, to mount the homes.
[ "$(stat -c %a homes)" = 711 ] || chmod 711 homes
for own in marshal marshal/assistant marshal/grading marshal/preview marshal/released \
  marshal/software marshal/tasks; do
  [ -d "$own" ] || { mkdir -m 755 "$own" && chown "$owner" "$own"; }
done
# The steward pushes into these. One that a person has taken for their own use stays theirs.
for pushed in datasets models; do
  [ "$(stat -c %u "$pushed")" != 0 ] || chown -h "$owner" "$pushed" || true
done
# The steward replaces the folder of a home whose seat moves.
[ "$(stat -c %u homes)" = "${owner%:*}" ] || chown -h "$owner" homes || true
cd homes
for home; do
  [ -d "$home" ] || mkdir -m 700 -- "$home"
  [ "$(stat -c %u -- "$home")" = "${owner%:*}" ] || chown -h -- "$owner" "$home"
done
