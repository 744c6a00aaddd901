//! From text to tokens, and from tokens that arrive one by one back to text.

use anyhow::{anyhow, ensure, Result};
use tokenizers::Tokenizer;

use super::files::without_mark;

pub struct Text {
    tokenizer: Tokenizer,
    /// The tokens whose text has not been handed out.
    waiting: Vec<u32>,
    whole: String,
}

impl Text {
    /// Takes the bytes of `tokenizer.json`.
    pub fn new(file: &[u8]) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(without_mark(file)).map_err(|e| anyhow!(e))?;
        // A file that was saved after training may ask for these, which would change the prompt.
        let unpadded = tokenizer.with_padding(None);
        unpadded.with_truncation(None).map_err(|e| anyhow!(e))?;
        Ok(Self {
            tokenizer,
            waiting: Vec::new(),
            whole: String::new(),
        })
    }

    pub fn encode(&self, prompt: &str, vocabulary: usize) -> Result<Vec<u32>> {
        let encoding = self
            .tokenizer
            .encode(prompt, true)
            .map_err(|e| anyhow!(e))?;
        let tokens = encoding.get_ids();
        ensure!(
            !tokens.is_empty(),
            "the prompt is empty: it makes no tokens"
        );
        ensure!(
            tokens.iter().all(|&token| (token as usize) < vocabulary),
            "the tokenizer is another model's: it gives a token that this one lacks"
        );
        Ok(tokens.to_vec())
    }

    // ANCHOR: push
    /// The text that this token completes. That is none if it ends in the middle of a character.
    pub fn push(&mut self, token: u32) -> Result<String> {
        self.waiting.push(token);
        let piece = self.decode_waiting()?;
        if piece.ends_with(char::REPLACEMENT_CHARACTER) {
            return Ok(String::new());
        }
        self.waiting.clear();
        self.whole += &piece;
        Ok(piece)
    }
    // ANCHOR_END: push

    /// What was still held back, and then the text of all the tokens.
    pub fn finish(self) -> Result<(String, String)> {
        let rest = self.decode_waiting()?;
        let whole = self.whole + &rest;
        Ok((rest, whole))
    }

    fn decode_waiting(&self) -> Result<String> {
        let piece = self.tokenizer.decode(&self.waiting, false);
        piece.map_err(|e| anyhow!(e))
    }
}
