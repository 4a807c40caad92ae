#!/bin/bash
# Trains one model on several ranks. The arguments are those of `plumule train`.
#
#   sbatch --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 train.sbatch photos --minutes 200 --out runs/seeds
#
# The same command goes on from the last checkpoint, on any number of ranks.
#SBATCH --job-name=plumule-train
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=2G
#SBATCH --time=4:00:00
#SBATCH --requeue
# Saves a checkpoint two minutes before the time is up.
#SBATCH --signal=TERM@120

MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
# Jobs that share a node need ports of their own.
MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000))
export MASTER_ADDR MASTER_PORT

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit plumule train "$@" --resume
