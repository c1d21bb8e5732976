"""One module for each query, whose `check_witness` follows the definition and shares no code with a solver."""
