"""Many runs of one game with different settings, on local cores or a Ray cluster."""
