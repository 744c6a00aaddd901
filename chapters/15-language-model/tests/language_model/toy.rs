//! The files of a tiny GPT-2 that recites a script. Each of its tokens is one byte.

use std::collections::BTreeMap;

use book_lab::{json, Value};
use half::{bf16, f16};
use safetensors::tensor::{Dtype, TensorView};

pub type Files = BTreeMap<&'static str, Vec<u8>>;

/// What it says after a prompt of one byte. A zero ends its text.
pub const SCRIPT: &str = "né 书🦀!\0never";
pub const SAID: &str = "né 书🦀!";
const WIDTH: usize = 256;

pub fn config() -> Value {
    json!({
        "model_type": "gpt2", "vocab_size": 256, "n_positions": 32, "n_embd": WIDTH,
        "n_inner": 8, "n_head": 4, "n_layer": 1, "eos_token_id": 0,
    })
}

pub fn files() -> Files {
    Files::from([
        ("config.json", config().to_string().into()),
        ("tokenizer.json", tokenizer().to_string().into()),
        ("model.safetensors", weights("transformer.", Dtype::F32)),
    ])
}

fn tokenizer() -> Value {
    // GPT-2 writes each byte that is not a visible character as one from U+0100 up.
    let mut spare = '\u{100}'..;
    let entry = |byte: u8| match byte {
        33..=126 | 161..=172 | 174.. => (char::from(byte).to_string(), byte),
        _ => (spare.next().unwrap().to_string(), byte),
    };
    let vocab = BTreeMap::from_iter((0..=255).map(entry));
    let bytes = json!({ "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true });
    json!({
        "version": "1.0", "pre_tokenizer": bytes, "decoder": bytes,
        "truncation": { "max_length": 4, "strategy": "LongestFirst", "stride": 0 },
        "model": { "type": "BPE", "vocab": vocab, "merges": [] },
    })
}

/// The layer does nothing, and each position's vector points at the next byte of the script.
pub fn weights(prefix: &str, dtype: Dtype) -> Vec<u8> {
    let mut tensors = BTreeMap::new();
    let mut add = |name: &str, sides: &[usize], value: &dyn Fn(usize) -> f32| {
        let encode = |value: f32| match dtype {
            Dtype::F16 => f16::from_f32(value).to_le_bytes().to_vec(),
            Dtype::BF16 => bf16::from_f32(value).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        };
        let bytes = Vec::from_iter((0..sides.iter().product()).map(value).flat_map(encode));
        tensors.insert(format!("{prefix}{name}"), (sides.to_vec(), bytes));
    };
    let is_next = |i: usize| SCRIPT.as_bytes().get(i / WIDTH) == Some(&(i as u8));
    add("wte.weight", &[256, WIDTH], &|i| {
        f32::from(i / WIDTH == i % WIDTH)
    });
    add("wpe.weight", &[32, WIDTH], &|i| 8.0 * f32::from(is_next(i)));
    for norm in ["h.0.ln_1", "h.0.ln_2", "ln_f"] {
        add(&format!("{norm}.weight"), &[WIDTH], &|_| 1.0);
        add(&format!("{norm}.bias"), &[WIDTH], &|_| 0.0);
    }
    for (name, inputs, outputs) in [
        ("attn.c_attn", WIDTH, 3 * WIDTH),
        ("attn.c_proj", WIDTH, WIDTH),
        ("mlp.c_fc", WIDTH, 8),
        ("mlp.c_proj", 8, WIDTH),
    ] {
        add(&format!("h.0.{name}.weight"), &[inputs, outputs], &|_| 0.0);
        add(&format!("h.0.{name}.bias"), &[outputs], &|_| 0.0);
    }
    let views = (tensors.iter()).map(|(name, (sides, bytes))| {
        (name, TensorView::new(dtype, sides.clone(), bytes).unwrap())
    });
    safetensors::serialize(views, None).unwrap()
}
