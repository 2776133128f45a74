"""An audit of chapter 6 of R. A. Epstein, The Theory of Gambling and Statistical Logic."""
