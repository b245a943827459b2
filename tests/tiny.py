"""Tiny random models with the template and tokenizer quirks of real families."""

from tests.commands import ROOT

# Drops reasoning from earlier turns, and turns thinking off with an empty block.
QWEN_TEMPLATE = """\
{%- for m in messages -%}
{{ '<|im_start|>' + m.role + '\\n' + m.content.split('</think>')[-1].lstrip() + '<|im_end|>\\n' }}
{%- endfor -%}
{%- if add_generation_prompt -%}
{{ '<|im_start|>assistant\\n' }}
{%- if enable_thinking is false -%}{{ '<think>\\n\\n</think>\\n\\n' }}{%- endif -%}
{%- endif -%}"""

# Writes its own BOS, has no system role, and ends a turn with a token that isn't EOS.
GEMMA_TEMPLATE = """\
{{ bos_token }}
{%- for m in messages -%}
{%- if m.role == 'system' -%}{{ raise_exception('no system role here') }}{%- endif -%}
{{ '<start_of_turn>' + m.role.replace('assistant', 'model') + '\\n' + m.content }}
{{- '<end_of_turn>\\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{ '<start_of_turn>model\\n' }}{%- endif -%}"""

_SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 4096,
    "initializer_range": 0.1,
}


def corpus():
    files = [*sorted(ROOT.glob("sim/prompts/*.jinja")), ROOT / "configs/worlds/harbour.yaml"]
    return [file.read_text("utf-8") for file in files] + ['He said "so." Is it "so?" Yes!'] * 200


def _save(folder, tokenizer, config):
    import torch
    from transformers import AutoModelForCausalLM

    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def qwen(folder, **sizes):
    """Pads with its end token."""
    from transformers import Qwen2Tokenizer, Qwen3Config

    tokenizer = Qwen2Tokenizer().train_new_from_iterator(
        corpus(), 1200, new_special_tokens=["<|im_start|>", "<|im_end|>"], show_progress=False
    )
    tokenizer.add_tokens(["<think>", "</think>"])
    tokenizer.eos_token = tokenizer.pad_token = "<|im_end|>"
    tokenizer.chat_template = QWEN_TEMPLATE
    end = tokenizer.eos_token_id
    sizes = {"vocab_size": len(tokenizer) + 5} | _SIZES | sizes
    return _save(folder, tokenizer, Qwen3Config(eos_token_id=end, pad_token_id=end, **sizes))


def gemma(folder):
    """Its tokenizer adds a BOS too, and half of its layers see only a sliding window."""
    from tokenizers import ByteLevelBPETokenizer, processors
    from transformers import Gemma3TextConfig, PreTrainedTokenizerFast

    specials = ["<pad>", "<eos>", "<bos>", "<start_of_turn>", "<end_of_turn>"]
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(corpus(), 1200, special_tokens=specials, show_progress=False)
    trained.post_processor = processors.TemplateProcessing("<bos> $A", None, [("<bos>", 2)])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, pad_token="<pad>", eos_token="<eos>", bos_token="<bos>"
    )
    tokenizer.chat_template = GEMMA_TEMPLATE
    config = Gemma3TextConfig(
        vocab_size=len(tokenizer),
        sliding_window=24,
        layer_types=["sliding_attention", "full_attention"],
        **_SIZES,
    )
    return _save(folder, tokenizer, config)


def adapter(model, folder, seed, rank=4, scale=0.05):
    """A LoRA adapter with random weights. With `scale=0` it has no effect."""
    import torch
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(seed)
    adapted = get_peft_model(load(model), LoraConfig(r=rank, target_modules="all-linear"))
    for name, weight in adapted.named_parameters():
        if "lora_B" in name:
            weight.data = scale * torch.randn_like(weight)
    adapted.save_pretrained(folder)
    return folder


def load(model, adapter=None):
    """With plain transformers and peft."""
    import transformers
    from peft import PeftModel

    (architecture,) = transformers.AutoConfig.from_pretrained(model).architectures
    base = getattr(transformers, architecture).from_pretrained(model, dtype="float32")
    return PeftModel.from_pretrained(base, str(adapter)) if adapter else base


def logprobs(model, ids):
    import torch

    with torch.no_grad():
        scores = model(torch.tensor([ids])).logits[0].log_softmax(-1)
    return scores[range(len(ids) - 1), ids[1:]].tolist()
