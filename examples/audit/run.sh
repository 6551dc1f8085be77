#!/usr/bin/env bash
# Remake the four files of results in this folder. It needs pingouin, and R with BayesFactor.
set -euo pipefail
cd "$(dirname "$0")"
cases=$(mktemp -d)
trap 'rm -rf "$cases"' EXIT

bayesproof table log_bf_t t=0:5:1/2 n1=10,20,50,200 r=0.5,0.707,1 --output "$cases/everyday.csv"
bayesproof table log_bf_t --output "$cases/hard.csv"
for set in everyday hard; do
    python run_pingouin.py "$cases/$set.csv" "pingouin_$set.csv"
    Rscript run_bayesfactor.R "$cases/$set.csv" "bayesfactor_$set.csv"
done
