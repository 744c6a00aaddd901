//! A model's `config.json`. A key that is left out has GPT-2's value, as it does in transformers.

use anyhow::{ensure, Context, Result};
use chapter_15_language_model::model::Shape;
use serde_json::{json, Value};

use super::files::{without_mark, Unsupported};

/// The model's shape, and the token with which it ends a text.
pub fn parse(file: &[u8]) -> Result<(Shape, Option<u32>)> {
    let config: Value = serde_json::from_slice(without_mark(file))?;
    let given = |key: &str| config.get(key).filter(|value| !value.is_null());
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
    let end = config
        .get("eos_token_id")
        .map_or(Some(50256), Value::as_u64);
    Ok((shape, end.and_then(|token| token.try_into().ok())))
}
