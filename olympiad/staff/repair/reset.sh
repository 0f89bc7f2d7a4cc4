#!/bin/sh
# usage: reset.sh SUFFIX
# In a seat: renames what its kernels and terminals read as they start. That needs no free space.
set -eu

chmod u+rwx "$SEAT_HOME"
cd "$SEAT_HOME"
for name in .bash_login .bash_logout .bash_profile .bashrc .conda .condarc .config .inputrc \
  .ipython .jupyter .keras .local .nv .pip .profile .pydistutils.cfg .triton; do
  if [ -e "$name" ] || [ -L "$name" ]; then
    mv -- "$name" "$name.$1"
    echo "$name.$1"
  fi
done
