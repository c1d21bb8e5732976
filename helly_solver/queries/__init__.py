"""One module for each query, which builds its problem, calls a solver and builds the witness."""
