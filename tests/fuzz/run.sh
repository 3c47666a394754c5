#!/usr/bin/env bash
# usage: tests/fuzz/run.sh TARGET [SECONDS]
# Fuzzes one target of targets.cc. What breaks it lands in findings/TARGET, where the unit tests
# replay it. Needs clang-16 and libclang-rt-16-dev.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$here/../../build-fuzz
target=${1:?usage: run.sh TARGET [SECONDS]}

[[ -f $build/build.ninja ]] || CC=clang-16 CXX=clang++-16 cmake -S "$here/../.." -B "$build" -G Ninja \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-O1 -gline-tables-only' \
  -DBATCHTIME_FUZZ=ON -DBATCHTIME_SANITIZE=address,undefined
flock "$build" cmake --build "$build" --target fuzzer

corpus=$build/corpus/$target
mkdir -p "$corpus" "$here/findings/$target"
python3 -B "$here/seed.py" "$target" "$corpus"
FUZZ_TARGET=$target exec "$build/tests/fuzzer" -max_total_time="${2:-600}" -max_len=8192 -timeout=20 \
  -rss_limit_mb=8000 -print_final_stats=1 -artifact_prefix="$here/findings/$target/" "$corpus"
