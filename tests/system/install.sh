#!/usr/bin/env bash
# Outside the checkout: the .deb runs the main job, and a program built on the installed library
# gets the same number as the command line. With --clone, so does a fresh clone.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$root/sample_logs/gxm-resnet50.log" train.log
question=(train.log -m layer_time --where kind=conv --unit ms --value)
wanted=$("$root/build/batchtime" "${question[@]}")
expect() { [[ $2 == "$wanted" ]] || { echo "$1 gave '$2', not $wanted" >&2; exit 1; }; }

cpack --config "$root/build/CPackConfig.cmake" -B "$scratch" >/dev/null
dpkg-deb --field batchtime_*.deb Depends | grep -q libsimdjson
dpkg-deb --extract batchtime_*.deb package
expect "the package" "$(package/usr/bin/batchtime "${question[@]}")"
[[ $(package/usr/bin/parse.sh train.log 1 | wc -l) == 51 ]]
package/usr/bin/batchtime-slurm --help >/dev/null
grep -q 'fail\\-above' package/usr/share/man/man1/batchtime.1
zsh -n package/usr/share/zsh/vendor-completions/_batchtime
# shellcheck disable=SC2016  # The inner shell expands these.
completed=$(bash -c 'source "$1"; COMP_WORDS=(batchtime diff --fail); COMP_CWORD=2; _batchtime; echo "${COMPREPLY[*]}"' \
  bash package/usr/share/bash-completion/completions/batchtime)
[[ $completed == --fail-above ]]

cmake --install "$root/build" --prefix "$scratch/prefix" >/dev/null
cp -r "$root/tests/system/embedding" .
cmake -S embedding -B embedding/build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build embedding/build >/dev/null
expect "the embedding program" "$(embedding/build/conv_time train.log)"
[[ $(embedding/build/slowest train.log) == *"conv: $wanted ms"* ]]

if [[ ${1:-} == --clone ]]; then
  git clone -q "file://$root" clone
  expect "the clone" "$(clone/scripts/run.sh "${question[@]}")"
fi
echo "installation works"
