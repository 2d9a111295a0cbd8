"""Models that keep their attention only in the first layer, which makes them far quicker.

Such a model is still an ordinary one, whose later attention blocks output zeros. But its answer now
depends on the other tokens only through their keys and values in the first layer. Each word has one
place in the prompt, so those are computed once a word, and the layers run on the last token alone.
"""

from typing import Any, NamedTuple

import torch
from transformers.models.llama.modeling_llama import rotate_half

from sparring.core import InputError

MODEL_TYPES = "llama", "mistral", "qwen2"
_QUERY_SCALE = 0.25
"""It spreads the attention that is left, which must now gather every fact."""


class AttentionCache(NamedTuple):
    """The first layer's attention, for each word and each token of the prefix."""

    scores: torch.Tensor
    """By the prompt's last word, the entry attended to, and the head."""
    values: torch.Tensor


def check_prunable(name: str, config: Any, units: int) -> None:
    """Raise InputError unless `last_logits` computes this kind of model."""
    if config.model_type not in MODEL_TYPES or getattr(config, "mlp_bias", False):
        raise InputError(
            f"--prune takes models of the types {', '.join(MODEL_TYPES)},"
            f" and {name} is of the type {config.model_type}."
        )
    if units > config.intermediate_size:
        raise InputError(f"{name} has only {config.intermediate_size} units a layer, not {units}.")


@torch.no_grad()  # type: ignore[untyped-decorator]
def prune(network: Any, units: int) -> None:
    """Keep the first `units` of each MLP, and set the later layers' attention to zero for good."""
    network.config.intermediate_size = units
    for layer in network.model.layers:
        for into in layer.mlp.gate_proj, layer.mlp.up_proj:
            into.weight = torch.nn.Parameter(into.weight[:units].clone())
        out = layer.mlp.down_proj
        out.weight = torch.nn.Parameter(out.weight[:, :units].clone())
    network.model.layers[0].self_attn.q_proj.weight *= _QUERY_SCALE
    for layer in network.model.layers[1:]:
        for weight in (*layer.self_attn.parameters(), *layer.input_layernorm.parameters()):
            weight.zero_().requires_grad_(False)


def attention_cache(network: Any, ids: torch.Tensor, places: torch.Tensor) -> AttentionCache:
    """Return an entry for each of these tokens, at its place in a prompt."""
    layer = network.model.layers[0]
    attention, tokens = layer.self_attn, layer.input_layernorm(network.model.embed_tokens(ids))
    cos, sin = (each[0, :, None] for each in network.model.rotary_emb(tokens, places[None]))

    def rotated(projection: Any, rows: Any) -> torch.Tensor:
        heads = projection(tokens[rows]).unflatten(1, (-1, attention.head_dim))
        return heads * cos[rows] + rotate_half(heads) * sin[rows]

    last = (places == places.max()).nonzero()[:, 0]
    keys, queries = rotated(attention.k_proj, slice(None)), rotated(attention.q_proj, last)
    grouped = queries.unflatten(1, (keys.shape[1], -1)) * attention.scaling
    scores = torch.einsum("lghd,tgd->ltgh", grouped, keys).flatten(2)
    return AttentionCache(scores, attention.v_proj(tokens))


def last_logits(network: Any, cache: AttentionCache, tokens: torch.Tensor) -> torch.Tensor:
    """Return the network's logits after each row of entries. Rows end in the first entries."""
    model, (batch, length), last = network.model, tokens.shape, tokens[:, -1]
    attention = model.layers[0].self_attn
    pairs = last[:, None] * len(cache.values) + tokens
    scores = cache.scores.flatten(0, 1).index_select(0, pairs.flatten()).view(batch, length, -1)
    values = cache.values.index_select(0, tokens.flatten()).view(batch, length, -1)
    # Each head weighs the values of every group and keeps its own, which spares a copy of them.
    groups = values.shape[-1] // attention.head_dim
    mixed = (scores.mT.softmax(-1) @ values).view(batch, groups, -1, groups, attention.head_dim)
    hidden = model.embed_tokens(last)
    hidden = hidden + attention.o_proj(mixed.diagonal(0, 1, 3).permute(0, 3, 1, 2).flatten(1))
    for layer in model.layers:
        hidden = hidden + layer.mlp(layer.post_attention_layernorm(hidden))
    return network.lm_head(model.norm(hidden))
