#!/usr/bin/env bash
# usage: scripts/test.sh [ctest's options]
# Builds everything if need be, and runs the tests.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
"$root/scripts/build.sh" all
PATH=$root/.env/bin:$PATH exec ctest --test-dir "$root/build" --output-on-failure -j "$(nproc)" "$@"
