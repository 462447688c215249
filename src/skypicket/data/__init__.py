"""Reading, checking and generating labelled images."""

from skypicket.runtime.telemetry import switch_off

switch_off("great_expectations")
