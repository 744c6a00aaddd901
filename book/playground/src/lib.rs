//! The translator, the emulator and the exercises' checks, for a web page.
//!
//! A request comes in as JSON, and [`serve`] answers it with [`Event`]s. `playground.js` wraps that
//! in a typed class, and `types.d.ts` describes each request and each reply.

#![warn(missing_docs)]

mod catalogue;
#[cfg(target_family = "wasm")]
mod exports;
mod finding;
mod judge;
mod profile;
mod replay;
mod run;

use anyhow::{Context, Result};
use book_translator::{translate, CLANG_ARGS, PRELUDE};
use serde::{Deserialize, Serialize};
use serde_json::{json, to_value, Value};

/// What a page can ask, as in `{"judge": {…}}`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Request {
    /// What clang is to be given, with a source.
    Compiler {},
    Translate {
        ir: String,
    },
    Exercises {},
    Judge(judge::Request),
    Run(run::Request),
    Replay(replay::Request),
    /// For a test of what a page does when this crate has a bug.
    Panic {},
}

/// What a page is told. Every request ends with one that is not a `Case`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// A case of an exercise begins.
    Case {
        /// From 1.
        number: usize,
        /// Its sizes and its shape, in words.
        title: String,
    },
    /// The request was carried out, and this came of it.
    Reply(Value),
    /// It was not, for this reason.
    Refused(String),
    /// This crate has a bug.
    Panicked(String),
}

/// Carries out a request.
pub fn serve(request: &[u8], send: &dyn Fn(Event)) {
    send(match reply(request, send) {
        Ok(reply) => Event::Reply(reply),
        Err(error) => Event::Refused(format!("{error:#}")),
    });
}

fn reply(request: &[u8], send: &dyn Fn(Event)) -> Result<Value> {
    // By way of a value, so that an error gives no column of a text that nobody sees.
    let request = serde_json::from_slice(request).and_then(serde_json::from_value);
    Ok(match request.context("the request cannot be read")? {
        Request::Compiler {} => Ok(json!({ "args": CLANG_ARGS, "prelude": PRELUDE })),
        Request::Translate { ir } => to_value(translate(&ir)?),
        Request::Exercises {} => to_value(catalogue::all()?),
        Request::Judge(request) => to_value(judge::judge(request, send)?),
        Request::Run(request) => to_value(run::run(request)?),
        Request::Replay(request) => to_value(replay::replay(request)?),
        Request::Panic {} => panic!("a panic was asked for"),
    }?)
}
