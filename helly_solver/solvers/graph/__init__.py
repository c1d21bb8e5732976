"""One-inclusion graphs, their orientations, and automorphism groups."""
