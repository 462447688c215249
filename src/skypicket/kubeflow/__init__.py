"""The Kubeflow driver: components, pipelines, and the commands that run them."""

from skypicket.runtime.telemetry import switch_off

switch_off("dvc", "mlflow")
