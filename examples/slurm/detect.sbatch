#!/bin/bash
# Counts a share of the photos.
# The first argument is the number of shards, and the others are those of `plumule detect`.
#
#   job=$(sbatch --parsable --array=1-16 detect.sbatch 16 model.safetensors photos --out counts)
#   sbatch --dependency=afterok:$job merge.sbatch counts
#
# To run some shards again, change only --array, as in --array=3,7.
#SBATCH --job-name=plumule-detect
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=2:00:00
#SBATCH --requeue

exec plumule detect "${@:2}" --shard "$SLURM_ARRAY_TASK_ID/$1"
