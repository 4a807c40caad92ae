#!/bin/bash
# Passes a share of a trial's photos through the model.
# The first argument is the number of shards, and the others are those of `plumule trial`.
#
#   job=$(sbatch --parsable --array=1-16 trial.sbatch 16 photos \
#     --model model.safetensors --design design.csv --interval 30m --out results)
#   sbatch --dependency=afterok:$job merge.sbatch results
#
# To run some shards again, change only --array, as in --array=3,7.
#SBATCH --job-name=plumule-trial
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=2:00:00
#SBATCH --requeue

exec plumule trial "${@:2}" --shard "$SLURM_ARRAY_TASK_ID/$1"
