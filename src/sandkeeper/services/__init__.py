"""What sandkeeper does, in terms of ports alone."""
