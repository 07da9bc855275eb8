"""What runs inside a sandbox, on a Python that has nothing but the standard library."""
