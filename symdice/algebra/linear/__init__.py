"""Linear systems and nullspaces over any field, and the graphs that order their elimination."""
