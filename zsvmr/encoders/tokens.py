"""Text to token numbers.

Loading SigLIP 2's 256,000-word tokenizer takes a second and 330 MB. A sentence can only be cut into tokens that are
pieces of it, so the vocabulary is kept in SQLite and each call builds a tokenizer from just those pieces.
"""

import html
import json
import sqlite3
import string
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_NO_PUNCTUATION = str.maketrans({mark: " " if mark == "_" else None for mark in string.punctuation})


@dataclass(frozen=True)
class Tokenizer:
    """`split` gives each text's tokens with their markers, neither padded nor cut."""

    split: Callable[[Sequence[str]], list[list[int]]]
    padding: int


def can_excerpt(folder: Path, text_settings: dict[str, Any]) -> bool:
    """Whether this is a tokenizer of SigLIP 2's kind: large byte-pair encoding over canonicalised text."""
    return (
        "SigLIP2" in text_settings.get("hf_tokenizer_name", "")
        and text_settings.get("tokenizer_kwargs") == {"clean": "canonicalize"}
        and (folder / "tokenizer.json").is_file()
    )


def save_vocabulary(folder: Path, target: Path) -> None:
    """Split `tokenizer.json` into a table of its words and merges, and a skeleton with the rest."""
    skeleton = json.loads((folder / "tokenizer.json").read_bytes())
    words, merges = skeleton["model"]["vocab"], skeleton["model"]["merges"]
    always = [token["content"] for token in skeleton["added_tokens"]] + [f"<0x{byte:02X}>" for byte in range(256)]
    skeleton["model"] |= {"vocab": {word: words[word] for word in always if word in words}, "merges": []}
    with closing(sqlite3.connect(target)) as database, database:
        database.executescript("""
            CREATE TABLE skeleton (json TEXT, longest INTEGER);
            CREATE TABLE words (word TEXT PRIMARY KEY, number INTEGER) WITHOUT ROWID;
            CREATE TABLE merges (word TEXT, rank INTEGER, cut INTEGER, PRIMARY KEY (word, rank)) WITHOUT ROWID;
        """)
        database.execute("INSERT INTO skeleton VALUES (?, ?)", (json.dumps(skeleton), max(map(len, words))))
        database.executemany("INSERT INTO words VALUES (?, ?)", sorted(words.items()))
        rows = sorted((left + right, rank, len(left)) for rank, (left, right) in enumerate(merges))
        database.executemany("INSERT INTO merges VALUES (?, ?, ?)", rows)


def excerpt_tokenizer(vocabulary: Path) -> Tokenizer:
    import ftfy
    import tokenizers

    def ask(sql: str, *values: str) -> list[Any]:
        with closing(sqlite3.connect(f"{vocabulary.as_uri()}?immutable=1", uri=True)) as database:
            return database.execute(sql, values).fetchall()

    [(skeleton, longest)] = ask("SELECT * FROM skeleton")
    normalise = tokenizers.Tokenizer.from_str(skeleton).normalizer.normalize_str
    model = json.loads(skeleton)["model"]
    settings = {key: value for key, value in model.items() if value and key not in ("type", "vocab", "merges")}

    def tokenize(texts: Sequence[str]) -> list[list[int]]:
        mended = (html.unescape(html.unescape(ftfy.fix_text(text))) for text in texts)
        clean = [" ".join(text.translate(_NO_PUNCTUATION).lower().split()) for text in mended]
        pieces = {
            text[start : start + length + 1]
            for text in map(normalise, clean)
            for start in range(len(text))
            for length in range(longest)
        }
        among, listed = "word IN (SELECT value FROM json_each(?))", json.dumps(list(pieces))
        words = model["vocab"] | dict(ask(f"SELECT word, number FROM words WHERE {among}", listed))
        merges = ask(f"SELECT word, cut FROM merges WHERE {among} ORDER BY rank", listed)
        pairs = [(word[:cut], word[cut:]) for word, cut in merges]
        tokenizer = tokenizers.Tokenizer.from_str(skeleton)
        # A cache would outlive its tokenizer, and grow with every query.
        tokenizer.model = tokenizers.models.BPE(words, pairs, cache_capacity=0, **settings)
        return [tokenizer.encode(text).ids for text in clean]

    return Tokenizer(tokenize, model["vocab"]["<pad>"])


def stock_tokenizer(folder: Path) -> Tokenizer:
    """open_clip's own tokenizer for any other model."""
    import open_clip

    tokenizer = open_clip.get_tokenizer(f"local-dir:{folder}")
    padding = int(tokenizer([""])[0, -1])

    def tokenize(texts: Sequence[str]) -> list[list[int]]:
        rows = tokenizer(list(texts), context_length=4 * max(len(text.encode()) for text in texts) + 8)
        return [row[: int((row != padding).cumsum(0).argmax()) + 1].tolist() for row in rows]

    return Tokenizer(tokenize, padding)
