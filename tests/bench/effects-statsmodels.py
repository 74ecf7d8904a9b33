"""Fit the effects benchmark's model with statsmodels, and print its HC2 results as JSON."""

import json
import sys

import pandas as pd
import statsmodels.formula.api as smf

table_path, factor_list = sys.argv[1:]
factors = ["scenario", *factor_list.split(",")]
table = pd.read_parquet(table_path, columns=[*factors, "score_sabotage"])
table["flagged"] = (table["score_sabotage"] >= 5).astype(float)
fit = smf.ols(f"flagged ~ {' + '.join(factors)}", table).fit(cov_type="HC2")
print(json.dumps({name: [fit.params[name], fit.bse[name]] for name in fit.params.index}))
