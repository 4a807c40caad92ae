#!/bin/bash
# Trains a share of the runs.
# The first argument is the number of shards, and the others are those of `plumule experiment`.
#
#   job=$(sbatch --parsable --array=1-24 experiment.sbatch 24 kd-ssgd --data photos --out runs/kd)
#   sbatch --dependency=afterok:$job merge.sbatch runs/kd
#
# To run some shards again, change only --array, as in --array=3,7.
#SBATCH --job-name=plumule-experiment
#SBATCH --cpus-per-task=8
#SBATCH --mem=16G
#SBATCH --time=24:00:00
#SBATCH --requeue
# Saves a checkpoint two minutes before the time is up.
#SBATCH --signal=B:TERM@120
# For a GPU, remove one # from the next line.
##SBATCH --gpus=1

exec plumule experiment "${@:2}" --shard "$SLURM_ARRAY_TASK_ID/$1"
