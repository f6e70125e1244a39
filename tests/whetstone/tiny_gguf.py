"""SmolLM2-135M-Instruct as a GGUF file, made once from its makers' own weights."""

import json
import os
from pathlib import Path

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def cached(folder):
    if not (path := Path(folder) / "smollm2-135m-instruct.gguf").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(draft := path.with_suffix(f".{os.getpid()}"))
        draft.rename(path)
    return path


def write(path, name=NAME):
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(name, file)).read_text())
        for file in ("config.json", "tokenizer.json", "tokenizer_config.json")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary, special = tokenizer["model"]["vocab"], {token["id"] for token in tokenizer["added_tokens"]}
    kinds = [gguf.TokenType.CONTROL if at in special else gguf.TokenType.NORMAL for at in range(len(vocabulary))]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(kinds)
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names, eight_bits = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, 64), gguf.GGMLQuantizationType.Q8_0
    for key, tensor in load_file(hf_hub_download(name, "model.safetensors")).items():
        array, known_as = tensor.float().numpy(), names.get_name(key, (".weight",))
        if count := heads.get(key.split(".")[-2]):  # llama.cpp rotates neighbouring dimensions, and not a head's halves
            array = array.reshape(count, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
        if array.ndim == 1:
            writer.add_tensor(known_as, array)
        else:
            writer.add_tensor(known_as, gguf.quantize(array, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
