//! Checks the exercises in which the reader edits only a kernel.

fn main() -> std::process::ExitCode {
    book_exercises::terminal::check_kernel()
}
