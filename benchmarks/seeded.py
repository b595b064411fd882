"""The architectures that zsvmr runs, with seeded weights, written as model folders. Nothing is downloaded.

Each has the default model's layers. Only the vocabularies differ, and with them the tables of tokens.
"""

import json
import string
from pathlib import Path

import open_clip
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

CLIP_TOKENS, WHISPER_TOKENS = 49408, 51865
WHISPER_END = 50257


def siglip(folder: Path) -> Path:
    """ViT-B-16-SigLIP2, behind the tokenizer that ships inside open_clip."""
    config = open_clip.get_model_config("ViT-B-16-SigLIP2")
    del config["text_cfg"]["hf_tokenizer_name"], config["text_cfg"]["tokenizer_kwargs"]
    config["text_cfg"]["vocab_size"] = CLIP_TOKENS
    _begin(folder)
    model = open_clip.CustomTextCLIP(**{key: value for key, value in config.items() if key != "custom_text"})
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    preprocess = {"mean": [0.5] * 3, "std": [0.5] * 3, "resize_mode": "squash"}
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config, "preprocess_cfg": preprocess}))
    return folder


def xclip(folder: Path) -> Path:
    """xclip-base-patch32."""
    _begin(folder)
    words = [*string.ascii_lowercase, *(f"{letter}</w>" for letter in string.ascii_lowercase)]
    words += ["<|startoftext|>", "<|endoftext|>"]
    transformers.XCLIPModel(transformers.XCLIPConfig()).save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({word: number for number, word in enumerate(words)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.25] * 3}))
    return folder


def whisper(folder: Path) -> Path:
    """whisper-base."""
    _begin(folder)
    sizes = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    halves = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()}
    markers = {"eos_token_id": WHISPER_END, "decoder_start_token_id": WHISPER_END + 1}
    config = transformers.WhisperConfig(vocab_size=WHISPER_TOKENS, d_model=512, **halves, **markers)
    transformers.WhisperModel(config).save_pretrained(folder)
    rules = {
        "lang_to_id": {"<|en|>": WHISPER_END + 2, "<|zh|>": WHISPER_END + 3},
        "task_to_id": {"transcribe": WHISPER_END + 102},
        "no_timestamps_token_id": WHISPER_END + 106,
        "suppress_tokens": [1, 2],
    }
    (folder / "generation_config.json").write_text(json.dumps(rules))
    _save_tokenizer(folder, [f"w{number}" for number in range(WHISPER_TOKENS)])
    return folder


def sentences(folder: Path) -> Path:
    """MiniLM-L12. It knows words of one letter."""
    _begin(folder)
    words = ["?", *string.ascii_lowercase]
    config = transformers.BertConfig(vocab_size=len(words), hidden_size=384, intermediate_size=1536)
    transformers.BertModel(config).save_pretrained(folder)
    _save_tokenizer(folder, words)
    return folder


def _begin(folder: Path) -> None:
    folder.mkdir()
    torch.manual_seed(0)
    transformers.logging.disable_progress_bar()


def _save_tokenizer(folder: Path, words: list[str]) -> None:
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, words[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
