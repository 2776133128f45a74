"""The classic dice games, each a short model on the public engines, with its rules as parameters."""
