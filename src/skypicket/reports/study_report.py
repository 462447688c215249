"""Writing a study's results as a page, Markdown, CSV and JSON."""

from pathlib import Path

from skypicket.records import Record, write_csv, write_json
from skypicket.reports.charts import difference_chart, latency_chart
from skypicket.reports.files import REPORT, STUDY, STUDY_CSV, STUDY_MARKDOWN
from skypicket.reports.page import write_page
from skypicket.reports.study_table import HEADINGS, describe_study, table_cells


def write_study(study: Record, out: Path) -> None:
    rows, method = study["rows"], describe_study(study)
    cells = table_cells(rows)
    write_json(out / STUDY, study)
    write_csv(
        out / STUDY_CSV,
        [{key: value for key, value in row.items() if not isinstance(value, list | dict)} for row in rows],
    )
    lines = [HEADINGS, ["---"] * len(HEADINGS), *cells]
    (out / STUDY_MARKDOWN).write_text(
        "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{method}\n", encoding="utf-8"
    )
    write_page(
        out / REPORT,
        "study.html",
        study=study,
        method=method,
        headings=HEADINGS,
        cells=cells,
        difference_chart=difference_chart(rows),
        latency_chart=latency_chart(rows),
    )
