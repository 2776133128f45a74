"""Processes that go on until something happens."""

from symdice.chains.chain import NEVER, Chain
from symdice.chains.coupon_collector import collect
from symdice.chains.patterns import race, wait

__all__ = ["NEVER", "Chain", "collect", "race", "wait"]
