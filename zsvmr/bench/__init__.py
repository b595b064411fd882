"""Measure accuracy on the public benchmarks or on one's own labels, with the code that `locate` runs."""

from zsvmr.bench.corpus import Corpus, Videos
from zsvmr.bench.datasets import load_dataset
from zsvmr.bench.features import Features
from zsvmr.bench.labels import Dataset, Label
from zsvmr.bench.scoring import Figures, score

__all__ = ["Corpus", "Dataset", "Features", "Figures", "Label", "Videos", "load_dataset", "score"]
