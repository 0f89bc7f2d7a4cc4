#!/bin/sh
# usage: folders.sh ROOT OWNER SEAT...
# Makes what is missing under ROOT. Deletes nothing, and never looks inside a home.
set -eu

cd "$1"
owner=$2
shift 2

mkdir -p datasets models homes
chmod 700 homes # Other users of the machine have no business there.
cd homes
mkdir -p -- "$@"
chown -h -- "$owner" "$@"
