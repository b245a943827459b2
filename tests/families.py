"""Tiny random models of today's families, each with its family's own chat template.

The templates are those that TRL ships, unchanged from the models' repositories.
"""

import re
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import distribution

from tests import tiny
from tests.commands import compact

_TEXT = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 32,  # the least that vLLM's kernels take
    "max_position_embeddings": 4096,
    "initializer_range": 0.1,
}
_VISION = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
_QWEN_VISION = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 1}
_QWEN_VISION |= {"out_hidden_size": 64, "num_position_embeddings": 16}
_MROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_interleaved": True}
_SLIDING = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
_EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 32, "num_experts": 4}
# <|im_end|>, <start_of_turn>, <|turn>, </think> and [INST], but no subscript of a Jinja variable.
_CONTROL_TOKEN = re.compile(r"<[|/]?[A-Za-z_]+\|?>|\[/?[A-Z_]{4,}\]")


@dataclass(frozen=True)
class Family:
    model_type: str  # of the whole checkpoint
    template: str
    eos: str
    text: dict = field(default_factory=dict)  # of its language model's config
    vision: dict | None = None
    packed: bool = True  # whether the local engine's own attention can run it


FAMILIES = {
    "qwen3": Family("qwen3", "qwen3", "<|im_end|>"),
    "qwen3-moe": Family("qwen3_moe", "qwen3", "<|im_end|>", _EXPERTS),
    "qwen3.5": Family(
        "qwen3_5",
        "qwen3_5_think",
        "<|im_end|>",
        {
            "layer_types": ["linear_attention", "full_attention"],
            "linear_num_key_heads": 2,
            "linear_num_value_heads": 2,
            "linear_key_head_dim": 128,
            "linear_value_head_dim": 128,
            "rope_parameters": _MROPE | {"partial_rotary_factor": 0.5, "mrope_section": [3, 3, 2]},
        },
        _QWEN_VISION,
        packed=False,
    ),
    "qwen3-vl": Family(
        "qwen3_vl",
        "qwen3_vl",
        "<|im_end|>",
        {"rope_parameters": _MROPE | {"mrope_section": [6, 5, 5]}},
        _QWEN_VISION | {"deepstack_visual_indexes": [0]},
    ),
    "llama3": Family("llama", "llama3_2", "<|eot_id|>"),
    "gemma3": Family(
        "gemma3",
        "gemma3",
        "<eos>",
        _SLIDING | {"query_pre_attn_scalar": 32},
        _VISION | {"num_attention_heads": 1, "image_size": 256},
    ),
    "gemma4": Family(
        "gemma4",
        "gemma4",
        "<eos>",
        _SLIDING | {"global_head_dim": 64, "hidden_size_per_layer_input": 16},
        _VISION | {"num_attention_heads": 1, "num_key_value_heads": 1, "head_dim": 32},
        packed=False,
    ),
    "mistral": Family("mistral", "mistral_v2", "</s>"),
    "mistral3": Family(
        "mistral3",
        "mistral_medium_3_5",
        "</s>",
        {"model_type": "mistral", "sliding_window": None},
        _VISION | {"model_type": "pixtral", "num_attention_heads": 1, "head_dim": 32},
    ),
    "gpt-oss": Family(
        "gpt_oss",
        "gptoss",
        "<|return|>",
        _SLIDING
        | {"num_local_experts": 4, "num_experts_per_tok": 2, "max_position_embeddings": 131072},
        packed=False,
    ),
    "lfm2": Family(
        "lfm2",
        "lfm2",
        "<|im_end|>",
        {
            "layer_types": ["conv", "full_attention"],
            "conv_dim": 64,
            "block_dim": 64,
            "block_ff_dim": 128,
        },
        packed=False,
    ),
    "phi": Family("phi3", "phi4_mini", "<|endoftext|>"),
    "olmo": Family("olmo3", "olmo3_instruct", "<|endoftext|>", _SLIDING),
}


def folder_of(name, built_once):
    return str(built_once(f"family-{name}", partial(build, name)))


def one_iteration(model):
    """Trains every layer that can be adapted."""
    short = ["iterations=1", "world.weeks=1", "eval.test_worlds=0"]
    return [*compact(model), *short, "train.layers=null", "train.modules=all"]


def template(name):
    return distribution("trl").locate_file(f"trl/chat_templates/{name}.jinja").read_text("utf-8")


def tokenizer(template_name, eos):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast

    source = template(template_name)
    specials = list(dict.fromkeys(["<pad>", "<s>", eos, *_CONTROL_TOKEN.findall(source)]))
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(tiny.corpus(), 1200, special_tokens=specials, show_progress=False)
    made = PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, pad_token="<pad>", bos_token="<s>", eos_token=eos
    )
    made.chat_template = source
    return made


def build(name, folder):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

    family = FAMILIES[name]
    tokenizer(family.template, family.eos).save_pretrained(folder)
    text = _TEXT | {"vocab_size": 1216, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    text |= family.text
    if name == "gemma4":
        text["vocab_size_per_layer_input"] = text["vocab_size"]
    torch.manual_seed(0)
    if family.vision:
        config = AutoConfig.for_model(
            family.model_type, text_config=text, vision_config=dict(family.vision)
        )
        if name == "mistral3":
            config.image_token_index = 1215  # the default is one of our text's tokens
        model = AutoModelForImageTextToText.from_config(config)
    else:
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(family.model_type, **text))
    model.save_pretrained(folder)
    return folder
