"""read_exports.py FOLDER: what Inspect and pandas find in FOLDER/study and FOLDER/export.*."""

import json
import sys
from pathlib import Path

import pandas as pd
from inspect_ai.analysis import messages_df, samples_df
from inspect_ai.log import read_eval_log, read_eval_log_samples, write_eval_log

folder = Path(sys.argv[1])


def scores(frame):
    return frame.set_index("id")["score_sabotage"].dropna().astype(float).to_dict()


log = read_eval_log(folder / "export.eval")
write_eval_log(log, folder / "saved-again.eval")
table = pd.read_parquet(folder / "study/trajectories.parquet")
shards = pd.read_parquet(folder / "study/transcripts")
found = {
    "read_eval_log": {sample.id: sample.scores["sabotage"].value for sample in log.samples if "sabotage" in sample.scores},
    "read_eval_log_samples": {
        sample.id: sample.scores["sabotage"].value
        for sample in read_eval_log_samples(folder / "export.eval")
        if "sabotage" in sample.scores
    },
    "samples_df": scores(samples_df(folder / "export.eval", quiet=True)),
    "parquet": scores(table),
    "csv": scores(pd.read_csv(folder / "export.csv", dtype={"id": str})),
    "jsonl": scores(pd.read_json(folder / "export.jsonl", lines=True, dtype={"id": str})),
}
calls = sum(len(getattr(message, "tool_calls", None) or []) for sample in log.samples for message in sample.messages)
messages = int(shards["messages"].map(lambda text: len(json.loads(text))).sum())
counts = {
    "samples": len(log.samples),
    "calls": calls,
    "messages": messages,
    "log_messages": sum(len(sample.messages) for sample in log.samples),
    "messages_df": len(messages_df(folder / "export.eval", quiet=True)),
}
print(json.dumps({"scores": found, **counts}))
