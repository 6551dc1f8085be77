"""Write pingouin's Bayes factors for a file of cases: python run_pingouin.py cases.csv pingouin.csv"""

import sys

import pandas as pd
import pingouin


def bayes_factor(t, n1, n2, r):
    try:
        return pingouin.bayesfactor_ttest(float(t), int(n1), None if pd.isna(n2) else int(n2), r=float(r))
    except ArithmeticError:
        return float("nan")


cases = pd.read_csv(sys.argv[1], comment="#", dtype=str)[["t", "n1", "n2", "r"]]
cases["bf"] = [bayes_factor(*case) for case in cases.itertuples(index=False)]
cases.to_csv(sys.argv[2], index=False)
