"""Failures that the user can put right. Each message gives the cause and the cure."""


class SkypicketError(Exception):
    """Bad data, a failed gate or an unreachable service."""

    exit_code = 1


class UsageError(SkypicketError):
    """A wrong argument or setting."""

    exit_code = 2
