"""The networks: their variants, their storage and their deployed form."""

from skypicket.runtime.telemetry import switch_off

switch_off("ultralytics")
