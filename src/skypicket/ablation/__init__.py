"""Ablation studies: which differences between models are more than seed noise."""
