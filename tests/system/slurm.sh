#!/usr/bin/env bash
# Starts a one-node Slurm in a network namespace of its own, kills one task of a batchtime-slurm
# job, reruns it, and compares the result with a single process's. Needs root.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then exec timeout 240 unshare --net "${BASH_SOURCE[0]}" --inside; fi
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
chmod 755 "$scratch"
cd "$scratch"

stop() {
  local status=$?
  ((status == 0)) || tail -n 20 ./*.log job*/*.log >&2
  jobs -p | xargs -r kill
  wait
  rm -rf "$scratch"
}
trap stop EXIT

await() {
  for _ in $(seq 300); do
    "$@" && return
    sleep 0.2
  done
  echo "gave up waiting for: $*" >&2
  return 1
}
node_is_idle() { [[ $(sinfo -h -o %t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue -h) ]]; }

ip link set lo up
ip addr add 127.0.0.2/8 dev lo  # Name look-up fails with only 127.0.0.1.
head -c 128 /dev/urandom >munge.key
chmod 400 munge.key
munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
  --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" 2>munged.log &
await test -S munge.socket
mkdir state spool
export SLURM_CONF=$scratch/slurm.conf
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
CONF
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N localhost >slurmd.log 2>&1 &
await node_is_idle

logs="it's \"my\" logs"
mkdir "$logs"
for rank in 0 1 2 3 4 5; do
  python3 -B "$root/tests/tools/gen_gxm.py" --model lenet --batches 20 --seed "$rank" >"$logs/rank $rank.log"
done
options=(--path-labels 'rank (?P<rank>\d+)' -m layer_time --by kind --stats 'sum,count,p95' -f csv)
"$root/build/batchtime" "$logs" "${options[@]}" >wanted.csv

# While `hold` exists, task 1 stalls, so that it can be killed as it runs.
cat >stalling <<STALL
#!/usr/bin/env bash
if [[ -e $scratch/hold && \${SLURM_ARRAY_TASK_ID:-} == 1 ]]; then touch $scratch/stalled; sleep 100; fi
exec $(printf %q "$root/build/batchtime") "\$@"
STALL
chmod +x stalling
touch hold
export BATCHTIME=$scratch/stalling
submit() { "$root/scripts/batchtime-slurm" --shards=3 --dir="job dir" --time=5 "$@" "$logs" -- "${options[@]}" -o "the report.csv"; }

array=$(submit | sed -n 's/^shards: job //p')
await test -e stalled
scancel "${array}_1"
await queue_is_empty
grep -q 'missing shards: 1/3' "job dir/combine.log"
[[ ! -e "the report.csv" ]]

rm hold
untouched=$(stat -c %i "job dir/shards/0.summary")
submit --resume --wait >/dev/null
cmp wanted.csv "the report.csv"
[[ $(stat -c %i "job dir/shards/0.summary") == "$untouched" ]]
echo "Slurm works"
