"""Write medcore/cosmesis/evidence.json: `python -m benchmarks.cosmesis.accuracy`."""

import json
from pathlib import Path

import pandas as pd

from benchmarks.cosmesis.grading import agreement_table, grading_tables
from benchmarks.cosmesis.ordinal import ordinal_table
from medcore.cosmesis.grading import shipped_grader

EVIDENCE = Path(__file__).parents[2] / "medcore" / "cosmesis" / "evidence.json"


def main() -> None:
    tables = [*grading_tables(), agreement_table(), ordinal_table()]
    evidence = {"model_version": shipped_grader().version, "tables": tables}
    EVIDENCE.write_text(json.dumps(evidence, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    for table in tables:
        print(f"\n{table['title']}\n{pd.DataFrame(table['rows']).to_string(index=False)}")


if __name__ == "__main__":
    main()
