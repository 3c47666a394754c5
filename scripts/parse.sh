#!/usr/bin/env bash
# usage: parse.sh LOG BATCH
# One batch of a GxM log in the layout of LIBXSMM's parse.sh: a block for each epoch that has it.
set -euo pipefail
(($# == 2)) || { echo "usage: ${0##*/} LOG BATCH" >&2; exit 2; }
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
PATH=$here:$here/../build:$PATH
batchtime=${BATCHTIME:-batchtime}

# The built-in parser with three more sections, so that batchtime makes every sum in one reading.
parser() {
  "$batchtime" parsers show gxm
  section parse-sh '"layer_time", "kernel_time"' '"family", "pass"'
  section parse-sh-kinds '"layer_time", "kernel_time"' '"family"'
  section parse-sh-total '"layer_time"' ''
}
section() { printf '[[section]]\nname = "%s"\nmetrics = [%s]\nby = [%s]\nstats = ["sum"]\n' "$@"; }

"$batchtime" -p <(parser) -b "$2" --section parse-sh,parse-sh-kinds,parse-sh-total \
  --unit ms --precision input -f tsv -- "$1" | awk -F '\t' -v batch="$2" '
function show(label, suffix, key,    number) {
  number = sums[block, key]
  sub(/^0\.0*$/, "0", number)  # As bc writes them.
  sub(/^0\./, ".", number)
  printf "%s time in ms%s\n%s\n", label, suffix, number
}
function node(label, key) { show(label, "", "layer_time " key) }
function kernel(label, key) { show("LIBXSMM " label, "", "kernel_time " key) }
function rule(mark, width) { while (width-- > 0) printf "%s", mark; print "" }
function title(width, text) { rule("=", width); print "************ " text }

NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
{
  block = $at["rank"] " " $at["run"] " " $at["epoch"]
  if (!(block in seen)) blocks[seen[block] = ++count] = block
  if ($1 == "parse-sh" && $at["pass"] == "") next
  sums[block, $at["metric"] " " $at["family"] " " $at["pass"]] = $at["sum"]
}
END {
  total = " for minibatch " batch
  for (i = 1; i <= count; i++) {
    block = blocks[i]
    title(48, "Convolutions timings **************")
    kernel("Conv FWD", "conv fwd"); kernel("Conv BWD", "conv bwd"); kernel("Conv UPD", "conv upd")
    show("LIBXSMM Conv total", total, "kernel_time conv ")
    rule("-", 48)
    node("Conv FWD", "conv fwd"); node("Conv BWD", "conv bwd"); node("Conv UPD", "conv upd")
    title(48, "Batch norm timings ****************")
    kernel("BN FWD", "bn fwd"); kernel("BN BWD", "bn bwd")
    show("LIBXSMM BN total", total, "kernel_time bn ")
    rule("-", 48)
    node("BN FWD", "bn fwd"); node("BN BWD", "bn bwd")
    title(48, "Split timings *********************")
    node("Split BWD", "split bwd")
    title(48, "Pool timings **********************")
    node("Pool FWD", "pool fwd"); node("POOL BWD", "pool bwd")
    title(40, "FC timings ****************")
    node("FC", "fc ")
    title(40, "SGD timings ****************")
    node("SGD", "optimizer ")
    rule("=", 25)
    show("Total", total, "layer_time  ")
  }
}'
