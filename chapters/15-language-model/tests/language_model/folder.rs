//! Prompts, for a model in a folder.

use std::fs;

use book_lab::{json, testing, Value};
use safetensors::Dtype;
use tempfile::TempDir;

use crate::toy::{self, Files, SAID};
use crate::PROGRAM;

struct Folder(TempDir);

impl Folder {
    /// The toy model, after a `change` to its files.
    fn new(change: impl FnOnce(&mut Files)) -> Self {
        let (folder, mut files) = (tempfile::tempdir().unwrap(), toy::files());
        change(&mut files);
        for (name, bytes) in files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self(folder)
    }

    fn with(name: &'static str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(|files| drop(files.insert(name, bytes.into())))
    }

    fn args<'a>(&'a self, args: &[&'a str]) -> Vec<&'a str> {
        [&["--model", self.0.path().to_str().unwrap()], args].concat()
    }

    fn result(&self, args: &[&str]) -> Value {
        PROGRAM.json(&self.args(args))["result"].take()
    }

    #[track_caller]
    fn refuses(&self, args: &[&str], words: &str) {
        PROGRAM.refuses(&self.args(args), words);
    }
}

#[test]
fn characters_that_span_tokens_print_whole_and_the_end_token_stops_the_text() {
    let model = Folder::new(|_| ());
    let printed = PROGRAM.text(&model.args(&[">"]));
    assert!(printed.contains(&format!("\n>{SAID}\n")), "{printed}");
    assert_eq!(printed.contains("Checks: on"), testing::device().emulated);
    for variant in ["cpu", "graph"] {
        let result = model.result(&[">", "--variant", variant]);
        assert_eq!(result["text"], SAID);
        assert_eq!(result["tokens"], json!(format!("{SAID}\0").as_bytes()));
    }
    assert_eq!(model.result(&[">", "--tokens", "2"])["text"], "n\u{fffd}");
}

#[test]
fn a_seed_repeats_a_sampled_text_and_another_changes_it() {
    let model = Folder::new(|_| ());
    let sampled = |seed| model.result(&[">", "--tokens=4", "--temperature=50", "--seed", seed]);
    assert_eq!(sampled("1"), sampled("1"));
    assert_ne!(sampled("1")["tokens"], sampled("2")["tokens"]);
}

#[test]
fn files_are_read_as_other_programs_save_them() {
    let marked = Folder::new(|files| {
        for name in ["config.json", "tokenizer.json"] {
            files.insert(
                name,
                ["\u{feff}".as_bytes(), &files[name], b"\r\n"].concat(),
            );
        }
    });
    let halves = [Dtype::F16, Dtype::BF16].map(|dtype| toy::weights("", dtype));
    let halves = halves.map(|weights| Folder::with("model.safetensors", weights));
    for model in halves.into_iter().chain([marked]) {
        assert_eq!(model.result(&[">", "--tokens", "3"])["text"], "né");
    }
}

#[test]
fn a_prompt_must_have_a_token_and_fit_the_context() {
    let model = Folder::new(|_| ());
    model.refuses(&[""], "the prompt is empty");
    model.refuses(
        &[&"a".repeat(33)],
        "33 tokens, and the model's context is 32",
    );
    model.refuses(&["abc", "--tokens", "31"], "can be 30 at most");
    assert_eq!(model.result(&[&"a".repeat(32)])["text"], "a");
}

#[test]
fn a_model_of_another_kind_or_shape_is_refused() {
    for (key, value, words) in [
        ("model_type", json!("bert"), "its architecture is \"bert\""),
        ("activation_function", json!("relu"), "only plain GPT-2"),
        ("tie_word_embeddings", json!(false), "only plain GPT-2"),
        ("n_head", json!(0), "zero"),
        ("n_head", json!(5), "cannot be split"),
        ("n_head", json!(2), "heads of up to 64"),
        ("n_embd", json!("wide"), "not a size"),
        ("n_layer", json!(2), "no tensor `h.1.ln_1.weight`"),
        ("n_inner", json!(16), "should be [256, 16]"),
        ("vocab_size", json!(10), "another model's"),
    ] {
        let mut config = toy::config();
        config[key] = value;
        Folder::with("config.json", config.to_string()).refuses(&[">"], words);
    }
}

#[test]
fn a_missing_cut_off_or_corrupt_file_is_named() {
    for (name, whole) in toy::files() {
        Folder::new(|files| drop(files.remove(name))).refuses(&[">"], name);
        for len in [0, whole.len() / 2, whole.len() - 1] {
            Folder::with(name, &whole[..len]).refuses(&[">"], name);
        }
    }
    let mut weights = toy::weights("", Dtype::F32);
    *weights.last_chunk_mut().unwrap() = f32::NAN.to_le_bytes();
    Folder::with("model.safetensors", weights).refuses(&[">"], "holds a NaN");
    PROGRAM.refuses(&[">", "--model", "./no/such"], "there is no folder");
}
