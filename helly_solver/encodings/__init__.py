"""The CNF encoders that certificates refer to. They are trusted, and use no solver.

An LRAT proof refers to clauses by number, so the order of the variables and clauses of each encoder is frozen.
"""
