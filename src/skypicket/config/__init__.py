"""Typed settings, their profiles, and `params.yaml`."""
