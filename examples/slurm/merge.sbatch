#!/bin/bash
# Joins the shards of detect, trial or experiment in the folder that was their --out, or names those
# that must run again.
#SBATCH --job-name=plumule-merge
#SBATCH --cpus-per-task=2
#SBATCH --mem=8G
#SBATCH --time=2:00:00

exec plumule merge "$@"
