#!/usr/bin/env bash
# usage: make_archive.sh INSTALLED LAUNCHER ARCHIVE LIBRARY...
# Packs an installed program with its shared libraries, the C library and the loader among them, so
# that it needs only the kernel of the machine that it runs on. Each LIBRARY is a Debian package, or
# a file of one, whose code is in the program itself.
set -euo pipefail
installed=$1 launcher=$2 archive=$3
shift 3
own=$installed/lib/batchtime
notices=$installed/share/doc/batchtime/notices
mkdir -p "$own" "$notices"

mv "$installed/bin/batchtime" "$own/program"
cp "$launcher" "$installed/bin/batchtime"
libraries=("$@")
while read -r name arrow path _; do
  if [[ $name == /* ]]; then
    cp -L "$name" "$own/batchtime"
  elif [[ $arrow == '=>' ]]; then
    cp -L "$path" "$own/$name"
    libraries+=("$path")
  fi
done < <(ldd "$own/program")

package_of() {
  [[ $1 == /* ]] || { echo "$1"; return; }
  # dpkg knows a file by the name that it was packed with, which may or may not start with /usr.
  { dpkg-query --search "$1" "/usr$1" "${1#/usr}" 2>/dev/null || true; } | sed -n '1s/:.*//p' | grep . ||
    { echo "$1 is of no Debian package, so its notice is unknown; make the archive on Debian" >&2; return 1; }
}
packages=$(for library in "${libraries[@]}"; do package_of "$library" || exit; done | sort -u)
{
  echo "This folder has the notices of the libraries in batchtime. They are Debian's builds, unchanged."
  echo "The source of each is at https://snapshot.debian.org/package/SOURCE/VERSION/"
  echo
  for package in $packages; do
    cp -L "/usr/share/doc/$package/copyright" "$notices/$package"
    dpkg-query --show --showformat '${Package}: ${source:Package} ${source:Version}\n' "$package"
  done
} >"$notices/README"
# Those notices refer to the common licences by their path on Debian.
mkdir "$notices/common-licenses"
cp -L /usr/share/common-licenses/* "$notices/common-licenses"

tar --create --gzip --file "$archive" --directory "$installed" --owner 0 --group 0 --sort name \
  --transform "s|^[.]|$(basename "$archive" .tar.gz)|" .
echo "$archive"
