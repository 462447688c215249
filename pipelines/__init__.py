"""Kubeflow pipelines, beside their compiled YAML."""
