"""Where symbols range, and which signs follow: domains, polyhedra, their cells, and `signs(value, cell)`."""
