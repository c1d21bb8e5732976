"""One module for each query, with its `SPEC`, its parameters and its witness types."""
