"""The one trainer."""

from skypicket.runtime.telemetry import switch_off

switch_off("ultralytics")
