#!/bin/sh
# Runs its arguments in a tiny file system, which is mounted in a namespace of their own.
set -eu
if ! unshare --map-root-user --mount true && [ "${CI:-}" != true ]; then
    exit 77
fi
mkdir -p tiny
exec unshare --map-root-user --mount sh -ec '
    mount -t tmpfs -o size=256k tmpfs tiny
    cd tiny
    mkdir frozen
    mount -t tmpfs -o ro tmpfs frozen
    exec "$@"' sh "$@"
