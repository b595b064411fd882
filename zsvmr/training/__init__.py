"""Train the Moment Alignment Network, and load what was trained. Importing this package does not import torch."""

from zsvmr.methods.man.checkpoint import load_man

__all__ = ["load_man"]
