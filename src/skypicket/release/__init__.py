"""MLflow: runs, registered versions and promotion."""

from skypicket.runtime.telemetry import switch_off

switch_off("mlflow")
