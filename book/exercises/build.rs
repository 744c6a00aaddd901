//! Finds the exercises, which are the folders `NN-chapter/NAME`, and writes the Rust that names them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .ok_or(io::ErrorKind::NotFound)
    };
    let (package, out) = (folder("CARGO_MANIFEST_DIR")?, folder("OUT_DIR")?);
    let (mut checks, mut catalogue, mut sources) = (String::new(), String::new(), String::new());
    for exercise in exercises(&package)? {
        let name = name(&exercise);
        let module = format!("r#{}", name.replace('-', "_"));
        let is_in_rust = exercise.join("starter.rs").exists();
        if is_in_rust {
            checks += "#[cfg(not(target_family = \"wasm\"))]\n";
            for stem in ["starter", "solution"] {
                let file = exercise.join(format!("{stem}.rs"));
                sources += &declare(&format!("{module}_{stem}"), &file);
            }
        }
        checks += &declare(&module, &exercise.join("check.rs"));
        catalogue += &entry(&exercise, (!is_in_rust).then_some(&module));
    }
    fs::write(out.join("checks.rs"), checks)?;
    fs::write(out.join("catalogue.rs"), format!("&[{catalogue}]"))?;
    fs::write(out.join("sources.rs"), sources)
}

/// An `Exercise`. One whose answer is only a kernel comes with the `module` of its check.
fn entry(exercise: &Path, module: Option<&str>) -> String {
    let text = |file| format!("include_str!({:?})", exercise.join(file).to_string_lossy());
    let (starter, check) = match module {
        Some(module) => (
            format!("Some({})", text("starter.cu")),
            format!("Some(crate::checks::{module}::check)"),
        ),
        None => ("None".into(), "None".into()),
    };
    let (name, chapter) = (name(exercise), name(exercise.parent().unwrap_or(exercise)));
    let description = text("exercise.toml");
    format!(
        "Exercise {{ name: {name:?}, chapter: {chapter:?}, description: {description}, \
         starter: {starter}, check: {check} }},\n"
    )
}

/// The folder of each exercise. Cargo is asked to watch for more.
fn exercises(package: &Path) -> io::Result<Vec<PathBuf>> {
    // Watching this whole package would rebuild it whenever a reader saves an answer in `work/`.
    // So each chapter's folder is watched, and the summary, which a new chapter must change.
    println!("cargo::rerun-if-changed=../src/SUMMARY.md");
    let mut exercises = Vec::new();
    for chapter in folders_in(package)? {
        if name(&chapter).starts_with(|c: char| c.is_ascii_digit()) {
            println!("cargo::rerun-if-changed={}", chapter.display());
            exercises.extend(folders_in(&chapter)?);
        }
    }
    Ok(exercises)
}

fn folders_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut folders = entries.collect::<io::Result<Vec<_>>>()?;
    folders.retain(|path| path.is_dir() && !name(path).starts_with('.'));
    folders.sort();
    Ok(folders)
}

fn name(path: &Path) -> String {
    (path.file_name().unwrap_or_default().to_string_lossy()).into_owned()
}

fn declare(module: &str, file: &Path) -> String {
    format!(
        "#[path = {:?}]\npub mod {module};\n",
        file.to_string_lossy()
    )
}
