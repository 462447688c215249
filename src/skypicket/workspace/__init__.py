"""The DVC driver: a workspace folder, and `dvc repro` in it."""

from skypicket.runtime.telemetry import switch_off

switch_off("dvc")
