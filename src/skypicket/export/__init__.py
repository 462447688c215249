"""From a trained network to a release bundle."""
