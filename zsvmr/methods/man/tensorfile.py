"""A safetensors file with a versioned description and a checksum: the container of checkpoints and resume files."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from zsvmr.atomic import replacing
from zsvmr.errors import ModelError

FORMAT_VERSION = 1

Arrays = dict[str, NDArray[Any]]
Metadata = dict[str, Any]


def write_tensors(path: Path, kind: str, metadata: Metadata, arrays: Arrays) -> None:
    """Replace the file whole. The same content always gives the same bytes."""
    metadata = metadata | {"kind": kind, "format_version": FORMAT_VERSION}
    header = {"zsvmr": json.dumps(metadata | {"crc32": _checksum(metadata, arrays)}, sort_keys=True)}
    with replacing(path) as draft:
        draft.write_bytes(save(arrays, header))


def read_tensors(path: Path, kind: str) -> tuple[Metadata, Arrays]:
    if not path.is_file():
        raise ModelError(f"{path}: {'a folder, not a file' if path.is_dir() else 'no such file'}")
    try:
        with safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {}).get("zsvmr", "{}"))
            if metadata.get("kind") != kind:
                raise ModelError(f"{path}: not a {kind} written by `zsvmr train`")
            if (version := metadata["format_version"]) > FORMAT_VERSION:
                raise ModelError(f"{path}: has format {version}, and this zsvmr reads {FORMAT_VERSION}; upgrade zsvmr")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if metadata.pop("crc32") != _checksum(metadata, arrays):
            raise ModelError(f"{path}: damaged; its checksum does not match")
    except (SafetensorError, ValueError, LookupError, TypeError, AttributeError):
        raise ModelError(f"{path}: damaged, or not a {kind} written by `zsvmr train`") from None
    return metadata, arrays


def _checksum(metadata: Metadata, arrays: Arrays) -> int:
    total = zlib.crc32(json.dumps(metadata, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name} {array.dtype.str} {array.shape}".encode(), total)
        total = zlib.crc32(np.ascontiguousarray(array).data, total)
    return total


def is_ours(path: Path) -> bool:
    """Whether the file begins as those written here do, whatever has become of the rest."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b'{"__metadata__":{"zsvmr":' in file.read(64)
