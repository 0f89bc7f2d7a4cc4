#!/bin/sh
# usage: start.sh ARCHIVE PROGRAM
# Unpacks the marshal into $PYTHONPATH, and runs it. A container that restarts keeps the copy that
# it has if the disk is full, or if an update has removed its archive.
python -W ignore -m tarfile -e "$1" "$PYTHONPATH.new" &&
  rm -rf "$PYTHONPATH" && mv "$PYTHONPATH.new" "$PYTHONPATH"
exec python -m olympiad.marshal "$2"
