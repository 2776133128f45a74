"""One coefficient or tail of a product of powers: exactly, modulo a number, or to so many digits."""
