"""The names of the files that reports are written to."""

REPORT = "report.html"
METRICS = "metrics.json"
SLICES = "slices.csv"
PR_CURVES = "pr_curves.csv"
STUDY = "study.json"
STUDY_CSV = "table.csv"
STUDY_MARKDOWN = "table.md"
