"""What the steps are built from."""
