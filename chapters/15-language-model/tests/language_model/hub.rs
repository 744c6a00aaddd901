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
    /// It sends half of the weights, and then nothing, but keeps the connection open.
    Stalls,
    /// In the file of this name, in a place where the file can still be read.
    FlipsABit(&'static str),
    NeedsAToken,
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
            let mut kept_open = Vec::new();
            for client in listener.incoming().flatten() {
                let mood = *mood.lock().unwrap();
                if mood != Mood::Down {
                    answer(&client, &files, mood, is_mirror);
                }
                if mood == Mood::Stalls {
                    kept_open.push(client);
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

fn answer(mut client: &TcpStream, files: &Files, mood: Mood, is_mirror: bool) {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let asks_for = |name| request[0].contains(&format!(" /test/toy/resolve/main/{name} "));
    let Some((&name, file)) = files.iter().find(|(name, _)| asks_for(**name)) else {
        let _ = client.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n");
        return;
    };
    if mood == Mood::NeedsAToken && !request.iter().any(|line| line.ends_with("Bearer word")) {
        let _ = client.write_all(b"HTTP/1.1 401 Unauthorized\r\nConnection: close\r\n\r\n");
        return;
    }
    let range = request
        .iter()
        .find_map(|line| line.strip_prefix("Range: bytes="));
    let (first, last) = range.unwrap_or("0-").split_once('-').unwrap();
    let (first, last) = (
        first.parse().unwrap(),
        last.parse().unwrap_or(file.len() - 1),
    );
    let is_large = name == "model.safetensors";
    let mut body = file[first..=last].to_vec();
    let head = format!(
        "HTTP/1.1 206 Partial Content\r\nConnection: close\r\nX-Repo-Commit: 1234\r\n\
         ETag: \"{}\"\r\nContent-Length: {}\r\nContent-Range: bytes {first}-{last}/{}\r\n\r\n",
        checksum(file, is_large),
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
        _ if last == 0 => (),
        Mood::CutsOff | Mood::Stalls if is_large => body.truncate(body.len() / 2),
        Mood::FlipsABit(spoilt) if spoilt == name => {
            let last_digit = body.iter().rposition(u8::is_ascii_digit).unwrap();
            body[if is_large { last - 3 } else { last_digit }] ^= 1;
        }
        _ => (),
    }
    let _ = client.write_all(&[head.as_bytes(), &body].concat());
}

/// The hub keeps a large file outside git, and names it differently.
fn checksum(file: &[u8], is_large: bool) -> String {
    if is_large {
        let hash = hmac_sha256::Hash::hash(file);
        return hash.map(|byte| format!("{byte:02x}")).concat();
    }
    let object = [format!("blob {}\0", file.len()).as_bytes(), file].concat();
    sha1_smol::Sha1::from(object).digest().to_string()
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
    for name in toy::files().into_keys() {
        let hub = Hub::start(Mood::FlipsABit(name), false);
        let message = fails(hub.run(), "its checksum is wrong");
        assert!(message.contains(&format!("cannot use {name}")), "{message}");
        fs::remove_file(message.rsplit_once("delete ").unwrap().1.trim_end()).unwrap();
        hub.turn(Mood::Well);
        works(hub.run());
    }
}

#[test]
fn a_download_that_stalls_is_given_up_and_leaves_nothing_once_it_is_done() {
    for is_mirror in [false, true] {
        let hub = Hub::start(Mood::Stalls, is_mirror);
        let mut impatient = hub.command("test/toy");
        impatient.env("HF_HUB_DOWNLOAD_TIMEOUT", "1");
        fails(impatient.output().unwrap(), "nothing has arrived for 1s");
        hub.turn(Mood::Well);
        works(hub.run());
        let blobs = hub.home.path().join("hub/models--test--toy/blobs");
        for blob in fs::read_dir(blobs).unwrap() {
            assert_ne!(blob.unwrap().path().extension(), Some("part".as_ref()));
        }
    }
}

#[test]
fn a_private_model_needs_its_token() {
    for is_mirror in [false, true] {
        let hub = Hub::start(Mood::NeedsAToken, is_mirror);
        fails(hub.run(), "it is private");
        let mut with_token = hub.command("test/toy");
        works(with_token.env("HF_TOKEN", "word").output().unwrap());
    }
}
