"""Making a trained network narrower."""

from skypicket.runtime.telemetry import switch_off

switch_off("ultralytics")
