#!/usr/bin/env bash
# usage: scripts/run.sh [batchtime's arguments]
# Builds batchtime if need be, and runs it.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
"$root/scripts/build.sh"
exec "$root/build/batchtime" "$@"
