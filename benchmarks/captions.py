"""Turn per-clip captions of QVHighlights val into a --features folder, with labels split for training and testing.

Usage: python benchmarks/captions.py CAPTIONS_FOLDER ANNOTATIONS OUT [--seconds N]

CAPTIONS_FOLDER holds VTG-GPT's captions as captions_val.json.gz, {video: [one caption for each 2 s]}, and ANNOTATIONS
is highlight_val_release.jsonl. Captions and queries are embedded with all-MiniLM-L6-v2. OUT gets the features, the
model's token table as words.txt, and train.jsonl and test.jsonl. Run it again to go on after an interruption.
"""

import argparse
import gzip
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from zsvmr.atomic import replacing
from zsvmr.methods.man.glove import split_words
from zsvmr.moments import Vectors, unit

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS, BATCH, PART = 64, 32, 512
TEST_SHARE = 0.2


class MiniLM:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self.model = AutoModel.from_pretrained(MODEL).eval()
        linear = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        self.int8 = torch.ao.quantization.quantize_dynamic(self.model, linear)

    @torch.inference_mode()
    def embed(self, texts: list[str]) -> Vectors:
        """Mean-pooled unit vectors. Texts of like length share a batch, so that little is padding."""
        tokens = self.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        order = np.argsort([len(each) for each in tokens], kind="stable")
        vectors = np.empty((len(texts), self.model.config.hidden_size), np.float32)
        for first in range(0, len(texts), BATCH):
            chosen = order[first : first + BATCH]
            batch = self.tokenizer.pad({"input_ids": [tokens[at] for at in chosen]}, return_tensors="pt")
            vectors[chosen] = (self.int8(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
        return unit(vectors)

    def word_vector(self, word: str) -> Vectors:
        """The word's row of the token table, or the mean of its pieces' rows."""
        table = self.model.get_input_embeddings().weight.detach()
        return table[self.tokenizer(word, add_special_tokens=False)["input_ids"]].mean(dim=0).numpy()


def embed_captions(model: MiniLM, captions: list[str], parts: Path, deadline: float) -> dict[str, Vectors]:
    """Embed each different caption once, saving each part as it is done."""
    texts = sorted(set(captions), key=lambda text: (len(text), text))
    files = {first: parts / f"{first}.npy" for first in range(0, len(texts), PART)}
    parts.mkdir(parents=True, exist_ok=True)
    for first, file in files.items():
        if not file.exists():
            if time.monotonic() > deadline:
                sys.exit(f"{first} of {len(texts)} captions done; run again to go on")
            with replacing(file) as draft:
                np.save(draft, model.embed(texts[first : first + PART]))
    return dict(zip(texts, np.concatenate([np.load(file) for file in files.values()]), strict=True))


def write_labels(rows: list[dict], out: Path) -> None:
    """Split by the YouTube video, since several of the dataset's videos can be cut from one."""
    sources = sorted({row["vid"].rsplit("_", 2)[0] for row in rows})
    tested = set(np.random.default_rng(0).permutation(sources)[: round(len(sources) * TEST_SHARE)])
    with (out / "train.jsonl").open("w") as train, (out / "test.jsonl").open("w") as test:
        for row in rows:
            label = {"id": row["qid"], "video": f"{row['vid']}.mp4", "query": row["query"]}
            label |= {"windows": row["relevant_windows"], "duration": row["duration"]}
            print(json.dumps(label), file=test if row["vid"].rsplit("_", 2)[0] in tested else train)


def print_best_blind(labels: Path) -> None:
    """The one span, in steps of a 75th of the video, that is right most often on these very labels."""
    rows = [json.loads(line) for line in labels.read_text().splitlines()]
    starts, ends = np.array(np.triu_indices(76, 1))[..., None] / 75
    hits = np.zeros(len(starts))
    for row in rows:
        begins, stops = np.array(row["windows"]).T / row["duration"]
        shared = np.minimum(ends, stops) - np.maximum(starts, begins)
        hits += (shared / (np.maximum(ends, stops) - np.minimum(starts, begins)) >= 0.5 - 1e-9).any(axis=1)
    best = hits.argmax()
    print(f"Best query-blind answer on {len(rows)} test queries: {starts[best, 0]:.0%} to {ends[best, 0]:.0%}", end=" ")
    print(f"of the video, R1@0.5 {100 * hits[best] / len(rows):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "captions_folder", "annotations", "out":
        parser.add_argument(name, type=Path)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after about this long")
    options = parser.parse_args()
    out, deadline = options.out, time.monotonic() + options.seconds

    videos = json.loads(gzip.decompress((options.captions_folder / "captions_val.json.gz").read_bytes()))
    rows = [json.loads(line) for line in options.annotations.read_bytes().splitlines()]
    model = MiniLM()
    vectors = embed_captions(model, [text for texts in videos.values() for text in texts], out / "parts", deadline)

    (out / "video").mkdir(exist_ok=True)
    for video, texts in videos.items():
        np.save(out / "video" / f"{video}.npy", np.array([vectors[text] for text in texts]))
    queries = sorted({row["query"] for row in rows})
    np.savez(out / "text.npz", texts=queries, vectors=model.embed(queries))
    with (out / "words.txt").open("w", encoding="utf-8") as file:
        for word in sorted({word.lower() for query in queries for word in split_words(query)}):
            print(word, *(f"{value:.5f}" for value in model.word_vector(word)), file=file)
    (out / "features.json").write_text(json.dumps({"name": "minilm-captions", "clip_seconds": 2}))
    write_labels(rows, out)
    print_best_blind(out / "test.jsonl")


if __name__ == "__main__":
    main()
