#!/usr/bin/env bash
# Runs a topology on every host of a Slurm job. What follows the file's name goes to `braid run`:
#
#   sbatch --nodes=8 --time=4:00:00 deploy/braid.sbatch linear-road input=cars.csv --out run
#
# Given the directory of a run that an earlier job stopped, it resumes that on this job's hosts:
#
#   sbatch --nodes=8 --time=4:00:00 deploy/braid.sbatch run
#
# braid must be on PATH, or be named by BRAID.
#
#SBATCH --job-name=braid
#SBATCH --exclusive
#SBATCH --output=braid-%j.log
# At the time limit Slurm signals every process at once. This tells the coordinator alone, in time to stop cleanly.
#SBATCH --signal=B:TERM@120
if [[ -d ${1:-} ]]; then command=resume; else command=run; fi
exec "${BRAID:-braid}" "$command" "$@"
