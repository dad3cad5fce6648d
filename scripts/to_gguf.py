"""Download a small Llama-architecture model and write it as GGUF, for with-local-model.

llama.cpp's own converter is not in its conda-forge package, and needs PyTorch.
This one handles what SmolLM2 uses: one bfloat16 safetensors file, and byte-level BPE.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download


def tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    data = path.read_bytes()
    (size,) = struct.unpack_from("<Q", data)
    for name, entry in json.loads(data[8 : 8 + size]).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}; only BF16 is handled")
        start, end = (8 + size + offset for offset in entry["data_offsets"])
        # A bfloat16 is the upper half of a float32.
        bits = np.frombuffer(data[start:end], dtype="<u2").astype(np.uint32) << 16
        yield name, bits.view(np.float32).reshape(entry["shape"])


def pair_rotary_rows(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates row i with row i + half of a head; llama.cpp, with its neighbour."""
    half = weights.shape[0] // heads // 2
    order = [2 * half * head + i + side * half for head in range(heads) for i in range(half) for side in (0, 1)]
    return weights[order]


def main(repo: str, target: str) -> None:
    def load(name: str) -> Any:
        return json.loads(Path(hf_hub_download(repo, name)).read_text(encoding="utf-8"))

    config, tokenizer = load("config.json"), load("tokenizer.json")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    out = gguf.GGUFWriter(target, "llama")
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(load("tokenizer_config.json")["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(Path(hf_hub_download(repo, "model.safetensors"))):
        if (layer := name.split(".")[-2]) in heads:
            weights = pair_rotary_rows(weights, heads[layer])
        out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights.astype(np.float16) if weights.ndim > 1 else weights)

    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
