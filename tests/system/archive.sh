#!/usr/bin/env bash
# usage: archive.sh [ARCHIVE]
# The archive works in a root that holds nothing else: no C library, no /proc and no shell. Needs root.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
if (($# == 0)); then
  rm -f "$root"/build/batchtime-*.tar.gz
  "$root/scripts/build.sh" archive 2>/dev/null
  set -- "$root"/build/batchtime-*.tar.gz
fi
built=$(dirname "$1")/batchtime
empty=$(mktemp -d)
trap 'rm -rf "$empty"' EXIT
# A loader would take the colon for a separator.
folder="$empty/any: folder"
mkdir "$folder" "$empty/logs"
tar -xf "$1" -C "$folder" --strip-components 1
ln -s "any: folder/bin/batchtime" "$empty/link"

cp "$root/sample_logs/profiler-trace.json.gz" "$empty/logs"
log=$root/sample_logs/gxm-resnet50.log
for packer in gzip zstd xz bzip2; do "$packer" -c "$log" >"$empty/logs/$packer"; done
iconv -t UTF-16 "$log" >"$empty/logs/utf-16"
tar -cf "$empty/logs/tar" -C "$empty/logs" gzip
wanted=$(cd "$empty" && "$built" logs -j 2 --strict -f csv)
[[ $(LD_LIBRARY_PATH=/absent chroot "$empty" /link logs -j 2 --strict -f csv) == "$wanted" ]]
chroot "$empty" /link logs -o report.html
[[ -s $empty/report.html ]]

mv "$folder" "$empty/moved"
folder=$empty/moved
[[ $("$folder/bin/parse.sh" "$log" 1 | wc -l) == 51 ]]
for file in man/man1/batchtime.1 bash-completion/completions/batchtime zsh/vendor-completions/_batchtime \
  doc/batchtime/guide.md doc/batchtime/notices/{libc6,libre2-dev,libcli11-dev,common-licenses/LGPL-2.1}; do
  [[ -s $folder/share/$file ]] || { echo "the archive lacks share/$file" >&2; exit 1; }
done
if ldd "$built" | grep -E 'libxml2|libicu'; then
  echo "the program loads what it does not use" >&2
  exit 1
fi
echo "the archive works"
