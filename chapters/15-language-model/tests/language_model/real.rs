//! Real weights from the hub. `cargo xtask test-all model` runs this.

use book_lab::json;

use crate::PROGRAM;

const DISTIL: &str = "distilbert/distilgpt2";
const GPT2: &str = "openai-community/gpt2";

/// What `generate(do_sample=False)` gives in transformers 5.27, with 32-bit floats.
#[rustfmt::skip]
const GREEDY: [(&str, &str, &[u32]); 4] = [
    (DISTIL, "A graphics card is", &[257, 845, 3665, 2657, 326, 460, 307, 973]),
    (DISTIL, "Hello, my name is", &[449, 13, 41, 13, 42, 13, 41558, 13]),
    (GPT2, "The best way to learn programming is", &[284, 2193, 703, 284, 779, 262]),
    (GPT2, "日本の首都は", &[23513, 163, 100, 223, 31676]),
];

#[test]
#[ignore = "it downloads 860 MiB"]
fn greedy_tokens_are_those_of_transformers() {
    for (model, prompt, tokens) in GREEDY {
        let count = tokens.len().to_string();
        let result = PROGRAM.json(&[prompt, "--model", model, "--tokens", &count])["result"].take();
        assert_eq!(result["tokens"], json!(tokens), "{model}: {prompt}");
        assert!(!result["text"].to_string().contains('\u{fffd}'));
    }
}
