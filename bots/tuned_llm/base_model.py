"""Loading a causal model from Hugging Face or a folder, with no pickles and no remote code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import torch
import transformers

from sparring.core import InputError

MAX_PARAMETERS = 7e9
"""The limit of the 2026 competition."""
_GB = 1e9


def checked_config(name: str, layers: int) -> Any:
    """Return the settings of a causal model that is cut to its first layers, or whole for 0."""
    with _loading(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    causal = transformers.MODEL_FOR_CAUSAL_LM_MAPPING.get(type(config), None)
    kinds = config.architectures or []
    if not causal or config.is_encoder_decoder or (kinds and causal.__name__ not in kinds):
        kind = ", ".join(kinds) or config.model_type
        raise InputError(f"{name} is not a causal language model: it is a {kind}.")
    if layers > config.num_hidden_layers:
        raise InputError(f"{name} has only {config.num_hidden_layers} layers, not {layers}.")
    if layers:
        config.num_hidden_layers = layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:layers]
    return config


def check_size(name: str, config: Any, bytes_each: int, device: str) -> None:
    """Refuse a model that is too large for the rules or for memory, before it is downloaded."""
    with torch.device("meta"):
        count = transformers.AutoModelForCausalLM.from_config(config).num_parameters()
    if count > MAX_PARAMETERS:
        raise InputError(
            f"{name} has {count / _GB:.2f} billion parameters, and the competition allows"
            f" {MAX_PARAMETERS / _GB:g}: take a smaller model, or keep fewer layers with --layers."
        )
    on_gpu = device == "cuda"
    free = torch.cuda.mem_get_info()[0] if on_gpu else psutil.virtual_memory().available
    if count * bytes_each > free:
        raise InputError(
            f"{name} needs {count * bytes_each / _GB:.1f} GB of {'GPU ' * on_gpu}memory, and"
            f" {free / _GB:.1f} GB are free: take a smaller model, or use --layers or --lora."
        )


def load_base(name: str, config: Any, dtype: torch.dtype) -> tuple[Any, Any]:
    """Return a model and its tokenizer."""
    with _loading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model, found = transformers.AutoModelForCausalLM.from_pretrained(
            name,
            config=config,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if missing := sorted(found["missing_keys"]):
        raise InputError(f"The model {name} lacks some of its weights, such as {missing[0]}.")
    return model, tokenizer


@contextmanager
def _loading(name: str) -> Iterator[None]:
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it would list each layer that is cut off
    try:
        yield
    except Exception as error:  # the hub, transformers and safetensors each have several
        raise InputError(f"The model {name} cannot be loaded: {error}") from None
    finally:
        transformers.logging.set_verbosity(verbosity)
