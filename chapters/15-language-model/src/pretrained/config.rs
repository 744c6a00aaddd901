//! A model's `config.json`. A key that is left out has GPT-2's value, as it does in transformers.

use anyhow::{ensure, Context, Result};
use chapter_15_language_model::model::Shape;
use serde_json::{json, Value};

use super::files::{without_mark, Unsupported};

/// Other names that transformers accepts for a key. Where a file has both, the second counts.
const ALIASES: [(&str, &str); 4] = [
    ("n_embd", "hidden_size"),
    ("n_positions", "max_position_embeddings"),
    ("n_head", "num_attention_heads"),
    ("n_layer", "num_hidden_layers"),
];

/// The model's shape, and the tokens with which it ends a text.
pub fn parse(file: &[u8]) -> Result<(Shape, Vec<u32>)> {
    let config: Value = serde_json::from_slice(without_mark(file))?;
    let value_of = |key: &str| config.get(key).filter(|value| !value.is_null());
    let given = |key: &str| {
        let alias = ALIASES.iter().find(|(name, _)| *name == key);
        (alias.and_then(|(_, alias)| value_of(alias))).or_else(|| value_of(key))
    };
    let kind = given("model_type").context("it has no `model_type`")?;
    ensure!(
        kind == "gpt2",
        Unsupported(format!("its architecture is {kind}"))
    );
    // Each of these would change the arithmetic.
    for (key, ours) in [
        (
            "activation_function",
            json!(["gelu_new", "gelu_pytorch_tanh", "gelu_fast"]),
        ),
        ("scale_attn_weights", json!([true])),
        ("scale_attn_by_inverse_layer_idx", json!([false])),
        ("tie_word_embeddings", json!([true])),
    ] {
        if let (Some(value), Some(ours)) = (given(key), ours.as_array()) {
            ensure!(
                ours.contains(value),
                Unsupported(format!("its `{key}` is {value}"))
            );
        }
    }

    let size = |key: &str, usual: usize| match given(key) {
        None => Ok(usual),
        Some(value) => (value.as_u64().and_then(|size| u32::try_from(size).ok()))
            .map(|size| size as usize)
            .with_context(|| format!("its `{key}` is {value}, which is not a size")),
    };
    let usual = Shape::GPT2;
    let width = size("n_embd", usual.width)?;
    let epsilon = given("layer_norm_epsilon").map_or(Some(usual.epsilon.into()), Value::as_f64);
    let epsilon = epsilon.filter(|&epsilon| epsilon >= 0.0);
    let shape = Shape {
        vocabulary: size("vocab_size", usual.vocabulary)?,
        context: size("n_positions", usual.context)?,
        width,
        hidden: size("n_inner", 4 * width)?,
        heads: size("n_head", usual.heads)?,
        layers: size("n_layer", usual.layers)?,
        epsilon: epsilon.context("its `layer_norm_epsilon` is not a number from 0 up")? as f32,
    };
    shape.check()?;
    let ends = match config.get("eos_token_id").cloned() {
        None => json!([50256]),
        Some(Value::Null) => json!([]),
        Some(list @ Value::Array(_)) => list,
        Some(one) => json!([one]),
    };
    let ends = serde_json::from_value::<Vec<i64>>(ends);
    let ends = ends.context("its `eos_token_id` is not a token's number, or a list of them")?;
    // Some files write -1 for "none".
    let tokens = ends.into_iter().filter_map(|token| token.try_into().ok());
    Ok((shape, tokens.collect()))
}
