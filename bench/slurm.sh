#!/usr/bin/env bash
# Runs the job scripts of examples/slurm on a one-node Slurm, and torchrun on two CPU ranks, and
# compares their results with those of plain commands. It needs root, a built dist/, the peers, and
#
#   apt-get install --no-install-recommends slurmctld slurmd slurm-client munge iproute2
#
# It all runs in namespaces of its own, so the only network is a loopback and the daemons end with it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if [ $$ != 1 ]; then
  trial=$(cd "$root" && npx tsx bench/faults/tiny-trial.ts)
  node "$root/dist/cli/main.js" setup
  exec unshare --net --uts --pid --fork --mount-proc --kill-child "$0" "$trial"
fi

trial=$1
work=$(mktemp -d)
trap '[ $? = 0 ] || tail -n 8 "$work"/*.{log,out} || true; rm -rf "$work"' EXIT
cd "$work"
chmod 755 .
ip link set lo up
# The resolver takes a computer with only 127.0.0.1 to have no IPv4.
ip address add 127.0.0.2/8 dev lo
hostname localhost

mkdir -p state spool node_modules/.bin
chmod +x "$root/dist/cli/main.js"
ln -s "$root/dist/cli/main.js" node_modules/.bin/plumule
echo '{}' >package.json
export PATH=$work/node_modules/.bin:$PATH SLURM_CONF=$work/slurm.conf OMP_NUM_THREADS=1
# The node claims the cores and memory that the scripts ask for.
cat >slurm.conf <<CONF
ClusterName=plumule
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000
PartitionName=all Nodes=localhost Default=YES
CONF
mungekey --keyfile munge.key
munged --force --key-file munge.key --socket "$work/munge.socket" --pid-file munged.pid \
  --log-file munged.log --seed-file munged.seed
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
until [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; do
  [ $SECONDS -lt 90 ]
  sleep 1
done
sinfo --version

same() { diff --recursive --exclude '.*' --exclude '*-of-*' "$@"; }

# Runs a command plainly into whole-COMMAND, and as an array of two with its merge into COMMAND.
sharded() {
  local command=$1 job
  shift
  plumule "$command" "$@" --out "whole-$command" >"whole-$command.log" 2>&1
  job=$(sbatch --parsable --array=1-2 "$root/examples/slurm/$command.sbatch" 2 "$@" --out "$command")
  sbatch --quiet --wait --kill-on-invalid-dep=yes --dependency="afterok:$job" \
    "$root/examples/slurm/merge.sbatch" "$command"
}

model=$trial/run/model.safetensors
sharded detect "$model" "$trial/photos"
same detect whole-detect
echo "detect: the merged shards equal the plain run"

sharded trial "$trial/photos" --model "$model" --design "$trial/design.csv" --interval 9h
same --exclude '*.xlsx' trial whole-trial
echo "trial: the merged shards equal the plain run"

cat >experiment.yaml <<YAML
{ data: $trial/photos, seeds: 2, steps: 60, size: 192, crop: 64, batch: 8, network: { width: 0.25 } }
YAML
sharded experiment experiment.yaml
same --exclude '*.json' --exclude report.html experiment/runs whole-experiment/runs
test -s experiment/tables.md
echo "experiment: the shards' models equal the plain run's"

training=("$trial/photos" --config "$trial/recipe.json" --steps 150)
"${PLUMULE_PEERS:-$root/bench/.peers}/bin/torchrun" --nproc-per-node 2 --no-python \
  npx plumule train "${training[@]}" --out torchrun >torchrun.log 2>&1
# The first job is stopped as at its time limit, and the second goes on.
job=$(sbatch --parsable "$root/examples/slurm/train.sbatch" "${training[@]}" --out srun)
until [ -e srun/checkpoint.safetensors ]; do
  [ -n "$(squeue --noheader --job "$job")" ]
  sleep 0.2
done
scancel --signal=TERM "$job"
while [ -n "$(squeue --noheader --job "$job")" ]; do sleep 1; done
grep --quiet '"status": "interrupted"' srun/summary.json
sbatch --quiet --wait "$root/examples/slurm/train.sbatch" "${training[@]}" --out srun
cmp srun/model.safetensors torchrun/model.safetensors
echo "train: two ranks under srun, stopped and resumed, reach the model of two under torchrun"
