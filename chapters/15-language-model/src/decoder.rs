//! A model on the device, and the text that it is reading.

use std::sync::Arc;

use anyhow::{ensure, Result};
use cudarc::driver::{CudaContext, CudaGraph, CudaStream};

use crate::check::Prediction;
use crate::fused::Fused;
use crate::model::Model;
use crate::plain::Plain;
use crate::workspace::{Steps, Workspace};
use crate::{capture, model, untracked_stream, Method};

/// [`push`](Self::push) some tokens, [`predict`](Self::predict), and ask for the
/// [`best`](Self::best) token to follow them. Then push that one, and go round again.
pub struct Decoder {
    /// First, so that it is dropped before the buffers whose addresses it holds.
    graph: Option<CudaGraph>,
    stream: Arc<CudaStream>,
    method: Method,
    shape: model::Shape,
    steps: Box<dyn Steps>,
    workspace: Workspace,
    text: Vec<u32>,
    /// How many of the text's tokens have their keys and values in the cache.
    cached: usize,
}

impl Decoder {
    pub fn new(ctx: &CudaContext, model: &Model, method: Method) -> Result<Self> {
        model.check_lengths()?;
        method.suits(&model.shape)?;
        // SAFETY: the buffers never leave this struct, which has one stream.
        let stream = unsafe { untracked_stream(ctx) }?;
        let steps: Box<dyn Steps> = if method.is_f16() {
            Box::new(Fused::new(&stream, model)?)
        } else {
            Box::new(Plain::new(&stream, model)?)
        };
        let mut workspace = Workspace::new(&stream, &model.shape)?;
        // ANCHOR: record
        let one_token = || {
            steps.layers(&mut workspace)?;
            steps.head(&mut workspace)
        };
        let graph = match method {
            Method::Graph => Some(capture(&stream, one_token)?),
            _ => None,
        };
        // ANCHOR_END: record
        Ok(Self {
            graph,
            stream,
            method,
            shape: model.shape,
            steps,
            workspace,
            text: Vec::new(),
            cached: 0,
        })
    }

    /// The stream that all of its work is on.
    pub fn stream(&self) -> Arc<CudaStream> {
        self.stream.clone()
    }

    /// Adds tokens to the text.
    pub fn push(&mut self, tokens: &[u32]) -> Result<()> {
        let (context, vocabulary) = (self.shape.context, self.shape.vocabulary);
        ensure!(
            self.text.len() + tokens.len() <= context,
            "the model's context is {context} tokens"
        );
        ensure!(
            tokens.iter().all(|&token| (token as usize) < vocabulary),
            "a token is not one of the model's {vocabulary}"
        );
        self.text.extend(tokens);
        match self.method {
            Method::Operations => Ok(()),
            _ => self.catch_up(),
        }
    }

    // ANCHOR: predict
    /// Queues the work that scores the next token. Doing it again changes nothing.
    pub fn predict(&mut self) -> Result<()> {
        ensure!(!self.text.is_empty(), "there is no text to continue");
        if self.method == Method::Operations {
            self.cached = 0;
            self.catch_up()?;
        }
        if let Some(graph) = &self.graph {
            graph.launch()?;
        } else {
            self.steps.layers(&mut self.workspace)?;
            self.steps.head(&mut self.workspace)?;
        }
        self.cached = self.text.len();
        Ok(())
    }

    /// Caches each token but the last, and leaves that one as the kernels' input.
    fn catch_up(&mut self) -> Result<()> {
        for position in self.cached..self.text.len() {
            let input = [self.text[position], position as u32];
            self.stream.memcpy_htod(&input, &mut self.workspace.input)?;
            if position + 1 < self.text.len() {
                self.steps.layers(&mut self.workspace)?;
                self.cached += 1;
            }
        }
        Ok(())
    }
    // ANCHOR_END: predict

    /// Waits for the prediction, and downloads only its best token.
    pub fn best(&self) -> Result<u32> {
        let best = self.stream.clone_dtoh(&self.workspace.best)?;
        self.stream.synchronize()?;
        Ok(best[0])
    }

    /// Waits for the prediction, and downloads all of it.
    pub fn prediction(&self) -> Result<Prediction> {
        Ok(Prediction {
            logits: self.stream.clone_dtoh(&self.workspace.logits)?,
            best: self.best()?,
        })
    }
}
