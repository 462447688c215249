"""Kubeflow components. Each is a thin call of the step that DVC runs."""
