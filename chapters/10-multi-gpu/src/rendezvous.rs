//! How the ranks find each other, over TCP, before NCCL takes over.
//!
//! Each rank connects to rank 0 and sends one line: a greeting, its rank and its job. When all
//! have come, rank 0 answers each with `+` and the ticket. If they cannot go on, it answers `-`
//! and the reason. Nothing is authenticated, so this is for networks that you trust.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure, Context, Result};

use crate::lobby::{read_waiting, Lobby, POLL};
use crate::world::World;

/// The bytes of NCCL's unique id.
pub type Ticket = [u8; 128];

/// It ends with the version of this exchange.
const GREETING: &str = "all-reduce/1";
/// How long a message may take, once it is due.
const GRACE: Duration = Duration::from_secs(2);

// ANCHOR: meet
/// Waits for every rank, and gives all of them the ticket that rank 0 makes. They must agree
/// on `job`, which is one line that describes the work.
pub fn meet(world: &World, job: &str, make: impl FnOnce() -> Result<Ticket>) -> Result<Ticket> {
    let job = format!("{job}, {} ranks", world.size);
    match world.rank {
        0 if world.size == 1 => make(),
        0 => host(world, &job, make),
        _ => visit(world, &job),
    }
}

fn host(world: &World, job: &str, make: impl FnOnce() -> Result<Ticket>) -> Result<Ticket> {
    let mut guests = Vec::new();
    let ticket = gather(world, job, &mut guests).and_then(|()| make());
    let answer = match &ticket {
        Ok(ticket) => [b"+", &ticket[..]].concat(),
        Err(error) => format!("-{error:#}").into_bytes(),
    };
    let sent: Vec<_> = (guests.iter_mut().map(|guest| guest.write_all(&answer))).collect();
    let ticket = ticket?;
    ensure!(sent.iter().all(Result::is_ok), "a rank came and has left");
    Ok(ticket)
}
// ANCHOR_END: meet

/// Accepts connections until every other rank has greeted us.
fn gather(world: &World, job: &str, guests: &mut Vec<TcpStream>) -> Result<()> {
    let listener = listen(world).with_context(|| format!("cannot listen at {}", place(world)))?;
    let mut lobby = Lobby::new(listener)?;
    let deadline = Instant::now() + world.timeout;
    let mut here: BTreeMap<usize, bool> = (1..world.size).map(|rank| (rank, false)).collect();
    while guests.len() < here.len() {
        let Some((guest, line)) = lobby.next_line(deadline)? else {
            let missing = here.iter().filter(|(_, &here)| !here);
            let missing: Vec<_> = missing.map(|(rank, _)| format!("rank {rank}")).collect();
            let (waited, missing) = (world.timeout, missing.join(", "));
            bail!("timed out after {waited:?}: {missing} never arrived");
        };
        // Whatever does not greet us properly is not one of ours.
        let Some((rank, its_job)) = greeting(&line) else {
            continue;
        };
        guests.push(guest);
        ensure!(
            its_job == job,
            "the ranks disagree: rank 0 has {job:?}, and rank {rank} has {its_job:?}"
        );
        let is_new = here.insert(rank, true) == Some(false);
        ensure!(is_new, "two processes say that they are rank {rank}");
    }
    Ok(())
}

fn listen(world: &World) -> Result<TcpListener> {
    let mut address = resolve(world)?[0];
    // A machine's own name often means loopback to itself, where no other machine could call.
    if !world.is_local() && world.host.parse::<IpAddr>().is_err() {
        address.set_ip(match address {
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        });
    }
    Ok(TcpListener::bind(address)?)
}

/// The rank and the job that a line gives, if it is a greeting.
fn greeting(line: &str) -> Option<(usize, &str)> {
    let rest = line.strip_prefix(GREETING)?.strip_prefix(' ')?;
    let (rank, job) = rest.split_once(' ')?;
    Some((rank.parse().ok()?, job))
}

fn visit(world: &World, job: &str) -> Result<Ticket> {
    let answer = ask(connect(world)?, world, job)
        .with_context(|| format!("no answer from rank 0 at {}", place(world)))?;
    let ticket = match answer.split_first() {
        Some((b'+', ticket)) => ticket.try_into().ok(),
        Some((b'-', why)) => {
            let why = String::from_utf8_lossy(why).replace(char::is_control, " ");
            bail!("rank 0 gave up: {why}")
        }
        _ => None,
    };
    ticket.with_context(|| format!("what listens at {} sent no ticket", place(world)))
}

/// Greets rank 0, and reads all that it sends back.
fn ask(mut host: TcpStream, world: &World, job: &str) -> Result<Vec<u8>> {
    // Rank 0 began to wait before we connected, so by then it has answered one way or the other.
    let deadline = Instant::now() + world.timeout + GRACE;
    host.write_all(format!("{GREETING} {} {job}\n", world.rank).as_bytes())?;
    host.set_nonblocking(true)?;
    let mut answer = Vec::new();
    while !read_waiting(&host, &mut answer)? {
        let waited = world.timeout;
        ensure!(Instant::now() < deadline, "timed out after {waited:?}");
        sleep(POLL);
    }
    Ok(answer)
}

/// Keeps trying, since rank 0 may start last.
fn connect(world: &World) -> Result<TcpStream> {
    let deadline = Instant::now() + world.timeout;
    loop {
        let attempt = resolve(world).and_then(|addresses| {
            let call = |address| TcpStream::connect_timeout(address, GRACE);
            let first = call(&addresses[0]);
            Ok((addresses[1..].iter())
                .fold(first, |so_far, next| so_far.or_else(|_| call(next)))?)
        });
        if attempt.is_ok() || Instant::now() >= deadline {
            let (waited, place) = (world.timeout, place(world));
            return attempt.with_context(|| {
                format!("timed out after {waited:?}: rank 0 never arrived at {place}")
            });
        }
        sleep(10 * POLL);
    }
}

/// One address at least, with those of IPv4 first.
fn resolve(world: &World) -> Result<Vec<SocketAddr>> {
    let mut addresses: Vec<_> = (&*world.host, world.port).to_socket_addrs()?.collect();
    ensure!(!addresses.is_empty(), "that name has no address");
    addresses.sort_by_key(SocketAddr::is_ipv6);
    Ok(addresses)
}

fn place(world: &World) -> String {
    format!("{}, port {}", world.host, world.port)
}
