//! Downloads, from a stand-in for the hub that listens on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Output};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use book_lab::testing;
use tempfile::TempDir;

use crate::toy::{self, Files};
use crate::PROGRAM;

#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Well,
    /// It closes each connection at once.
    Down,
    CutsOff,
    FlipsABit,
}

struct Hub {
    address: String,
    mood: Arc<Mutex<Mood>>,
    home: TempDir,
}

impl Hub {
    /// A mirror names a file's version only in answer to `HEAD`.
    fn start(mood: Mood, is_mirror: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self {
            address: format!("http://{}/", listener.local_addr().unwrap()),
            mood: Arc::new(Mutex::new(mood)),
            home: tempfile::tempdir().unwrap(),
        };
        let (mood, files) = (hub.mood.clone(), toy::files());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mood = *mood.lock().unwrap();
                if mood != Mood::Down {
                    answer(client, &files, mood, is_mirror);
                }
            }
        });
        hub
    }

    fn turn(&self, mood: Mood) {
        *self.mood.lock().unwrap() = mood;
    }

    fn command(&self, model: &str) -> Command {
        let mut command = PROGRAM.command(&[">", "--tokens=3", "--json", "--model", model]);
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("HF_") || upper.ends_with("_PROXY") {
                command.env_remove(name);
            }
        }
        command.env("HF_ENDPOINT", &self.address);
        command.env("HF_HOME", self.home.path());
        command
    }

    fn run(&self) -> Output {
        self.command("test/toy").output().unwrap()
    }
}

fn answer(mut client: TcpStream, files: &Files, mood: Mood, is_mirror: bool) {
    let lines = BufReader::new(&client).lines().map_while(Result::ok);
    let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let asks_for = |name| request[0].contains(&format!(" /test/toy/resolve/main/{name} "));
    let Some((&name, file)) = files.iter().find(|(name, _)| asks_for(**name)) else {
        let _ = client.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n");
        return;
    };
    let range = request
        .iter()
        .find_map(|line| line.strip_prefix("Range: bytes="));
    let (first, last) = range.unwrap_or("0-").split_once('-').unwrap();
    let (first, last) = (
        first.parse().unwrap(),
        last.parse().unwrap_or(file.len() - 1),
    );
    let hash = hmac_sha256::Hash::hash(file).map(|byte| format!("{byte:02x}"));
    let mut body = file[first..=last].to_vec();
    let head = format!(
        "HTTP/1.1 206 Partial Content\r\nConnection: close\r\nX-Repo-Commit: 1234\r\n\
         ETag: \"{}\"\r\nContent-Length: {}\r\nContent-Range: bytes {first}-{last}/{}\r\n\r\n",
        hash.concat(),
        body.len(),
        file.len()
    );
    let is_head = request[0].starts_with("HEAD");
    let head = match is_mirror && !is_head {
        true => head.replace("ETag", "Other"),
        false => head,
    };
    match mood {
        _ if is_head => body.clear(),
        _ if name != "model.safetensors" || last == 0 => (),
        Mood::CutsOff => body.truncate(body.len() / 2),
        Mood::FlipsABit => body[last - 3] ^= 1,
        Mood::Well | Mood::Down => (),
    }
    let _ = client.write_all(&[head.as_bytes(), &body].concat());
}

#[track_caller]
fn works(output: Output) -> String {
    assert_eq!(testing::verified(&output)["result"]["text"], "né");
    String::from_utf8_lossy(&output.stderr).into()
}

#[track_caller]
fn fails(output: Output, words: &str) -> String {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains(words),
        "{message}"
    );
    message.into()
}

#[test]
fn a_download_is_announced_and_then_serves_with_no_network() {
    let hub = Hub::start(Mood::Well, true);
    let offline = || {
        hub.command("test/toy")
            .env("HF_HUB_OFFLINE", "True")
            .output()
            .unwrap()
    };
    fails(offline(), "HF_HUB_OFFLINE is set");
    assert!(works(hub.run()).contains("Downloading model.safetensors of test/toy"));
    assert!(hub.home.path().join("hub/models--test--toy").is_dir());
    hub.turn(Mood::Down);
    assert_eq!([works(hub.run()), works(offline())], ["", ""]);
}

#[test]
fn no_network_and_no_such_model_are_told_apart() {
    let hub = Hub::start(Mood::Down, false);
    fails(hub.run(), "cannot reach the hub");
    hub.turn(Mood::Well);
    fails(hub.command("test/other").output().unwrap(), "no such model");
}

#[test]
fn a_download_that_was_cut_off_works_next_time() {
    for is_mirror in [false, true] {
        let hub = Hub::start(Mood::CutsOff, is_mirror);
        fails(hub.run(), "cut off");
        hub.turn(Mood::Well);
        works(hub.run());
    }
}

/// Windows may lack the links through which the cache names a file for its checksum.
#[test]
#[cfg_attr(windows, ignore)]
fn one_wrong_bit_is_noticed_and_the_advice_works() {
    let hub = Hub::start(Mood::FlipsABit, false);
    let message = fails(hub.run(), "its checksum is wrong");
    fs::remove_file(message.rsplit_once("delete ").unwrap().1.trim_end()).unwrap();
    hub.turn(Mood::Well);
    works(hub.run());
}
