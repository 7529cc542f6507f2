"""Turns a small model from Hugging Face into a file for llama.cpp, with no need for PyTorch.

    python3 to_gguf.py MODEL_FOLDER OUT.gguf

It knows SmolLM2 and the MiniLM sentence encoders. For any other model, take
its publisher's GGUF file, or use the converter in llama.cpp's sources.
"""
import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors


def read_tensors(folder):
    for name, stored in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
        if stored["dtype"] == "BF16":  # the upper half of a float32
            values = (np.frombuffer(stored["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        elif stored["dtype"] == "F32":
            values = np.frombuffer(stored["data"], np.float32)
        else:
            continue  # position ids, which are no weights
        yield name, values.reshape(stored["shape"])


def read_json(folder, name):
    return json.loads((folder / name).read_text(encoding="utf-8"))


def describe_smollm(out, folder, config, words):
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(words)
    out.add_token_merges((folder / "merges.txt").read_text(encoding="utf-8").splitlines()[1:])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(read_json(folder, "tokenizer_config.json")["chat_template"])


def describe_minilm(out, _folder, config, words):
    out.add_layer_norm_eps(config["layer_norm_eps"])
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    out.add_tokenizer_model("bert")
    out.add_token_type_count(config["type_vocab_size"])
    # WordPiece marks the pieces that go on a word; llama.cpp marks those that begin one.
    out.add_token_list([w if w[0] + w[-1] == "[]" else w[2:] if w.startswith("##") else "\u2581" + w for w in words])
    out.add_bos_token_id(words.index("[CLS]"))
    out.add_sep_token_id(words.index("[SEP]"))
    out.add_unk_token_id(words.index("[UNK]"))
    out.add_pad_token_id(words.index("[PAD]"))


def pair_rotary_halves(weights, heads):
    """llama.cpp rotates neighbouring rows, where the original rotates the two halves of a head."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def convert(folder, target):
    config, tokenizer = read_json(folder, "config.json"), read_json(folder, "tokenizer.json")
    kind, layers = config["model_type"], config["num_hidden_layers"]
    architecture, describe = {
        "llama": (gguf.MODEL_ARCH.LLAMA, describe_smollm),
        "bert": (gguf.MODEL_ARCH.BERT, describe_minilm),
    }[kind]
    out = gguf.GGUFWriter(target, kind)
    out.add_block_count(layers)
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])

    vocabulary = tokenizer["model"]["vocab"]
    words = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    describe(out, folder, config, words)
    out.add_token_types([gguf.TokenType.CONTROL if word in special else gguf.TokenType.NORMAL for word in words])

    names = gguf.get_tensor_name_map(architecture, layers)
    for name, values in read_tensors(folder):
        if name.startswith("pooler."):
            continue
        if name.endswith("q_proj.weight"):
            values = pair_rotary_halves(values, config["num_attention_heads"])
        if name.endswith("k_proj.weight"):
            values = pair_rotary_halves(values, config["num_key_value_heads"])
        if kind == "llama" and values.ndim == 2:
            values = values.astype(np.float16)
        out.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), values)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), sys.argv[2])
