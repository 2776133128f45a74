"""Other dice with the same totals, from the factors of the generating function."""

from symdice.factoring.factors import Factorization, factor
from symdice.factoring.loaded_dice import Loadings, loadings
from symdice.factoring.sicherman_dice import Factorizations, factorizations, sicherman

__all__ = ["Factorization", "Factorizations", "Loadings", "factor", "factorizations", "loadings", "sicherman"]
