//! Ranks: who they are, how they meet, and the all-reduce. Everything stays on loopback.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{anyhow, Result};
use book_lab::testing::{self, device};
use chapter_10_multi_gpu::nccl;
use chapter_10_multi_gpu::rendezvous::{meet, Ticket};
use chapter_10_multi_gpu::world::{Flags, Role, World};

use crate::{vectors, PROGRAM};

const PATIENT: Duration = Duration::from_secs(20);
const BRIEF: Duration = Duration::from_secs(1);

/// A port that the system has just said is free.
fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

fn world(rank: usize, size: usize, port: u16, timeout: Duration) -> World {
    World {
        rank,
        size,
        local_rank: rank,
        host: "127.0.0.1".into(),
        port,
        timeout,
    }
}

fn ticket() -> Ticket {
    std::array::from_fn(|i| (2 * i) as u8)
}

fn words<T>(result: Result<T>) -> Result<T, String> {
    result.map_err(|error| book_lab::describe(&error))
}

/// Has each `(rank, job)` meet the others, on a thread of its own.
fn party(size: usize, timeout: Duration, ranks: &[(usize, &str)]) -> Vec<Result<Ticket, String>> {
    let port = free_port();
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for &(rank, job) in ranks {
            // Only rank 0's ticket may come back.
            let make = move || Ok(if rank == 0 { ticket() } else { [0; 128] });
            threads.push(scope.spawn(move || meet(&world(rank, size, port, timeout), job, make)));
            thread::sleep(Duration::from_millis(20));
        }
        (threads.into_iter().map(|rank| words(rank.join().unwrap()))).collect()
    })
}

#[track_caller]
fn assert_all_say(outcomes: Vec<Result<Ticket, String>>, expected: &str) {
    for outcome in outcomes {
        let message = outcome.unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn every_rank_gets_the_ticket_whoever_starts_first() {
    for ranks in [&[0][..], &[0, 1], &[3, 1, 2, 0]] {
        let ranks: Vec<_> = ranks.iter().map(|&rank| (rank, "job")).collect();
        let tickets = party(ranks.len(), PATIENT, &ranks);
        assert_eq!(tickets, vec![Ok(ticket()); ranks.len()]);
    }
}

#[test]
fn ranks_can_meet_again_at_the_same_port() {
    let port = free_port();
    let rank = |rank| {
        let again = move |job| words(meet(&world(rank, 3, port, PATIENT), job, || Ok(ticket())));
        thread::spawn(move || ["start", "finish"].map(again))
    };
    for thread in [0, 1, 2].map(rank) {
        assert_eq!(thread.join().unwrap(), [Ok(ticket()), Ok(ticket())]);
    }
}

#[test]
fn a_rank_that_never_arrives_is_named_to_all_the_others() {
    let outcomes = party(4, 2 * BRIEF, &[(0, "job"), (2, "job")]);
    assert_all_say(outcomes, "timed out after 2s: rank 1, rank 3 never arrived");
    assert_all_say(party(2, BRIEF, &[(1, "job")]), "rank 0 never arrived");
}

#[test]
fn ranks_that_clash_are_all_told() {
    let outcomes = party(2, PATIENT, &[(0, "size 1"), (1, "size 2")]);
    assert_all_say(outcomes, "the ranks disagree");
    let outcomes = party(3, PATIENT, &[(0, "job"), (1, "job"), (1, "job")]);
    assert_all_say(outcomes, "two processes say that they are rank 1");
}

/// Connects to `port`, once something listens there.
fn call(port: u16) -> TcpStream {
    let attempt = |_| {
        let stream = TcpStream::connect(("127.0.0.1", port));
        stream.map_err(|_| thread::sleep(BRIEF / 50)).ok()
    };
    (0..500).find_map(attempt).unwrap()
}

/// Sends ten bytes a second and never a whole line. Says whether the other side hung up before
/// the bytes ran out, which takes a minute.
fn trickle(mut stream: TcpStream) -> bool {
    (0..600).any(|_| {
        thread::sleep(BRIEF / 10);
        stream.write_all(b"x").is_err()
    })
}

#[test]
fn strays_that_are_silent_slow_or_endless_do_not_keep_a_rank_out() {
    let port = free_port();
    let rank = move |rank| words(meet(&world(rank, 2, port, PATIENT), "job", || Ok(ticket())));
    let host = thread::spawn(move || rank(0));
    let _silent: Vec<_> = (0..100).map(|_| call(port)).collect();
    let slow = call(port);
    let slow = thread::spawn(|| trickle(slow));
    // Rank 0 may hang up part way through this.
    let _ = call(port).write_all(&[0xff; 100_000]);
    drop(call(port));
    assert_eq!(rank(1), Ok(ticket()));
    assert_eq!(host.join().unwrap(), Ok(ticket()));
    assert!(slow.join().unwrap());
}

#[test]
fn a_greeting_may_come_in_pieces() {
    let port = free_port();
    let host = thread::spawn(move || meet(&world(0, 2, port, PATIENT), "job", || Ok(ticket())));
    let mut guest = call(port);
    for piece in ["all-red", "uce/1 1 job, ", "2 ranks\n"] {
        guest.write_all(piece.as_bytes()).unwrap();
        thread::sleep(BRIEF / 20);
    }
    assert_eq!(words(host.join().unwrap()), Ok(ticket()));
}

#[test]
fn a_trickle_of_bytes_does_not_put_off_the_time_out_on_either_side() {
    let rank = |rank, port| {
        thread::spawn(move || words(meet(&world(rank, 2, port, BRIEF), "job", || Ok(ticket()))))
    };
    let port = free_port();
    let host = rank(0, port);
    assert!(trickle(call(port)));
    assert_all_say(vec![host.join().unwrap()], "rank 1 never arrived");

    let impostor = TcpListener::bind("127.0.0.1:0").unwrap();
    let guest = rank(1, impostor.local_addr().unwrap().port());
    assert!(trickle(impostor.accept().unwrap().0));
    assert_all_say(vec![guest.join().unwrap()], "timed out after 1s");
}

#[test]
fn rank_zero_ignores_a_stray_caller_and_passes_on_its_own_failure() {
    let port = free_port();
    let fail = || Err(anyhow!("no ticket today"));
    let host = thread::spawn(move || meet(&world(0, 2, port, PATIENT), "job", fail));
    call(port).write_all(b"hello?\n").unwrap();
    let guest = meet(&world(1, 2, port, PATIENT), "job", fail);
    assert_eq!(words(guest).unwrap_err(), "rank 0 gave up: no ticket today");
    assert_eq!(words(host.join().unwrap()).unwrap_err(), "no ticket today");
}

#[test]
fn a_port_that_something_else_holds_is_an_error_on_both_sides() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let outcome = |rank| words(meet(&world(rank, 2, port, BRIEF), "job", || Ok(ticket())));
    assert_all_say(vec![outcome(0)], "cannot listen at 127.0.0.1");
    assert_all_say(vec![outcome(1)], "timed out after 1s");
}

#[test]
fn work_that_never_ends_is_given_up() {
    assert_eq!(nccl::within(PATIENT, || Ok(7)).unwrap(), 7);
    let (_silent, receiver) = mpsc::channel::<()>();
    let stuck = nccl::within(Duration::from_millis(50), move || Ok(receiver.recv()?));
    assert!(words(stuck).unwrap_err().contains("timed out after 50ms"));
}

fn role(flags: Flags, variables: &str) -> Result<Role, String> {
    words(Role::of(flags, |name| {
        let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.find(|pair| pair.0 == name).map(|pair| pair.1.into())
    }))
}

#[test]
fn flags_beat_variables_which_beat_defaults() {
    let rank = |rank, size, port| Ok(Role::Rank(world(rank, size, port, 60 * BRIEF)));
    let none = Flags::default;
    assert_eq!(role(none(), "RANK="), rank(0, 1, 29500));
    assert_eq!(role(none(), "WORLD_SIZE=3"), Ok(Role::Launcher(3)));
    let set = "RANK=2 WORLD_SIZE=4 MASTER_PORT=4000";
    assert_eq!(role(none(), set), rank(2, 4, 4000));
    let torchrun = format!("{set} TORCHELASTIC_USE_AGENT_STORE=True");
    assert_eq!(role(none(), &torchrun), rank(2, 4, 4001));
    let flags = Flags {
        rank: Some(1),
        port: Some(5000),
        ..none()
    };
    assert_eq!(role(flags, &torchrun), rank(1, 4, 5000));

    let Ok(Role::Rank(far)) = role(none(), "RANK=9 WORLD_SIZE=16 LOCAL_RANK=1 MASTER_ADDR=a")
    else {
        panic!("that is a rank");
    };
    assert_eq!(
        (far.local_rank, &*far.host, far.is_local()),
        (1, "a", false)
    );
}

#[test]
fn srun_and_mpirun_give_a_process_its_place() {
    let place = |variables: &[&str]| match role(Flags::default(), &variables.join(" ")) {
        Ok(Role::Rank(world)) => (world.rank, world.size, world.local_rank),
        other => panic!("{other:?}"),
    };
    let srun = "SLURM_PROCID=5 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=8 SLURM_LOCALID=1";
    let open_mpi = "OMPI_COMM_WORLD_RANK=6 OMPI_COMM_WORLD_SIZE=9 OMPI_COMM_WORLD_LOCAL_RANK=2";
    let mpich = "PMI_RANK=7 PMI_SIZE=10 MPI_LOCALRANKID=3";
    assert_eq!(place(&[srun]), (5, 8, 1));
    assert_eq!(place(&[open_mpi]), (6, 9, 2));
    assert_eq!(place(&[mpich]), (7, 10, 3));
    assert_eq!(place(&[srun, "PMI_RANK=5 PMI_SIZE=8"]), (5, 8, 1));
    assert_eq!(place(&[srun, "WORLD_SIZE=8 LOCAL_RANK=0"]), (5, 8, 0));

    // A launcher inside a Slurm job knows better than Slurm.
    assert_eq!(place(&[srun, open_mpi]), (6, 9, 2));
    assert_eq!(place(&[srun, mpich]), (7, 10, 3));
    assert_eq!(place(&[srun, "PMI_RANK=0 PMI_SIZE=1"]), (0, 1, 0));
    assert_eq!(place(&[srun, "RANK=2 WORLD_SIZE=4"]), (2, 4, 2));
}

#[test]
fn a_lone_process_in_a_slurm_job_waits_for_nobody_and_may_start_ranks() {
    let batch_script = "SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_LOCALID=0";
    let shell = "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 SLURM_LOCALID=0";
    for variables in [batch_script, shell] {
        let alone = role(Flags::default(), variables);
        assert_eq!(alone, role(Flags::default(), ""));
        let two = Flags {
            size: Some(2),
            ..Flags::default()
        };
        assert_eq!(role(two, variables), Ok(Role::Launcher(2)));
    }
}

#[test]
fn impossible_ranks_are_refused() {
    for (variables, expected) in [
        ("RANK=1", "needs --world-size"),
        ("RANK=one WORLD_SIZE=2", "RANK is \"one\""),
        ("RANK=0 WORLD_SIZE=0", "from 1 to 1024 ranks"),
        ("RANK=0 WORLD_SIZE=2 MASTER_PORT=70000", "MASTER_PORT is"),
        ("RANK=0 WORLD_SIZE=2 MASTER_PORT=0", "from 1 to 65535"),
        ("PMI_RANK=x PMI_SIZE=2", "PMI_RANK is \"x\""),
        ("SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=2", "no rank 2"),
        ("WORLD_SIZE=1000", "up to 16 ranks"),
    ] {
        let message = role(Flags::default(), variables).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn two_ranks_all_reduce_or_nccl_is_listed_as_not_run() {
    let report = PROGRAM.json(&["--size", "1000"]);
    let launcher = "--variant nccl --world-size 2 --timeout 30 --size 1";
    let launcher: Vec<_> = launcher.split(' ').collect();
    if device().emulated || nccl::find_library().is_err() {
        assert!(
            device().emulated || std::env::var("BOOK_WITHOUT_NCCL").as_deref() == Ok("1"),
            "`nccl` cannot be tested without libnccl.so: install NCCL, \
             or waive it with BOOK_WITHOUT_NCCL=1"
        );
        assert_eq!(report["not_run"][0]["variant"], "nccl");
        PROGRAM.refuses(&["--variant", "nccl"], "libnccl");
        return PROGRAM.refuses(&launcher, "libnccl");
    }
    assert!(testing::variants(&report).contains(&"nccl"), "{report}");
    // One of these two ranks has an empty share.
    assert_eq!(PROGRAM.json(&launcher)["result"]["world_size"], 2);

    let port = free_port().to_string();
    let start = |rank: &str| {
        let flags = "--variant nccl --json --timeout 30 --size 100003 --weights 3,1 --block 100";
        let mut command = PROGRAM.command(&flags.split(' ').collect::<Vec<_>>());
        command.envs([("RANK", rank), ("WORLD_SIZE", "2"), ("NCCL_HOSTID", rank)]);
        command.envs([("MASTER_ADDR", "127.0.0.1"), ("MASTER_PORT", &port)]);
        command.envs([("NCCL_IB_DISABLE", "1"), ("NCCL_NET_PLUGIN", "none")]);
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    };
    let outputs = ["0", "1"].map(start).map(|rank| rank.wait_with_output());
    for (rank, output) in outputs.into_iter().enumerate() {
        let report = testing::verified(&output.unwrap());
        assert_eq!(report["result"]["rank"], rank);
        assert_eq!(report["result"]["dot"], vectors(1, 100_003).1);
    }

    let alone = "--variant nccl --rank 0 --world-size 2 --timeout 1 --size 1 --master-addr";
    let alone = format!("{alone} 127.0.0.1 --master-port {}", free_port());
    let alone: Vec<_> = alone.split(' ').collect();
    PROGRAM.refuses(&alone, "rank 1 never arrived");
}
