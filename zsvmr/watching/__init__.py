"""Report each new moment once, as footage arrives."""

from zsvmr.watching.watch import Watch, Watched

__all__ = ["Watch", "Watched"]
