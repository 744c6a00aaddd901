//! Prompts, for a model in a folder.

use std::fs;

use book_lab::{json, testing, Value};
use safetensors::{Dtype, SafeTensors};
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
fn any_of_a_list_of_end_tokens_stops_the_text() {
    for (ends, text) in [(json!([0, b' ']), "né"), (json!(null), "né ")] {
        let mut config = toy::config();
        config["eos_token_id"] = ends;
        let model = Folder::with("config.json", config.to_string());
        assert_eq!(model.result(&[">", "--tokens", "4"])["text"], text);
    }
}

#[test]
fn the_table_of_tokens_may_have_either_name_but_there_is_only_one() {
    let file = toy::weights("", Dtype::F32);
    let file = SafeTensors::deserialize(&file).unwrap();
    let with_head = |from: &str, keeps_wte: bool| {
        let mut tensors = file.tensors();
        tensors.retain(|(name, _)| keeps_wte || name != "wte.weight");
        tensors.push(("lm_head.weight".into(), file.tensor(from).unwrap()));
        let weights = safetensors::serialize(tensors, None).unwrap();
        Folder::with("model.safetensors", weights)
    };
    for keeps_wte in [false, true] {
        let model = with_head("wte.weight", keeps_wte);
        assert_eq!(model.result(&[">", "--tokens", "3"])["text"], "né");
    }
    with_head("wpe.weight", true).refuses(&[">"], "its `lm_head` is not its `wte`");
}

#[test]
fn a_file_in_another_form_is_named_with_the_way_to_convert_it() {
    for (ours, other) in [
        ("model.safetensors", "model.safetensors.index.json"),
        ("model.safetensors", "pytorch_model.bin"),
        ("tokenizer.json", "vocab.json"),
    ] {
        let model = Folder::new(|files| {
            let bytes = files.remove(ours).unwrap();
            files.insert(other, bytes);
        });
        model.refuses(&[">"], &format!("has no {ours}. It has {other}"));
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
        ("num_attention_heads", json!(5), "cannot be split"),
        ("num_hidden_layers", json!(2), "no tensor `h.1.ln_1.weight`"),
        ("eos_token_id", json!("end"), "not a token's number"),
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
