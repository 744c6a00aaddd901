//! How much host memory this process may still take.
//!
//! Linux grants more than it has and kills the process that touches too much of it, so a failed
//! allocation cannot be relied on to say that a job is too large.

use std::fs;
use std::path::Path;

/// The bytes left, by the tightest of the machine's and the control groups' limits, if known.
pub fn available() -> Option<u64> {
    available_under(Path::new("/"))
}

/// Whether the allocator would grant `bytes`: this catches `ulimit -v`, and other systems' limits.
pub fn can_reserve(bytes: u64) -> bool {
    let mut trial = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&trial);
    granted
}

fn available_under(root: &Path) -> Option<u64> {
    let machine = field(&root.join("proc/meminfo"), "MemAvailable:").map(|kib| kib * 1024);
    let mut limits = vec![machine];
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    for line in groups.lines() {
        let (mount, limit, usage, prefix, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..]
        {
            [_, "", group] => ("", "memory.max", "memory.current", "", group),
            [_, "memory", group] => (
                "memory",
                "memory.limit_in_bytes",
                "memory.usage_in_bytes",
                "total_",
                group,
            ),
            _ => continue,
        };
        // A group is bound by the limits of all the groups above it.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let folder = root.join("sys/fs/cgroup").join(mount).join(group);
            let stat = |name| field(&folder.join("memory.stat"), &format!("{prefix}{name} "));
            // Cached files count as used, but are dropped to make room.
            let cache = stat("active_file").unwrap_or(0) + stat("inactive_file").unwrap_or(0);
            let used = field(&folder.join(usage), "")
                .unwrap_or(0)
                .saturating_sub(cache);
            limits.push(field(&folder.join(limit), "").map(|limit| limit.saturating_sub(used)));
        }
    }
    limits.into_iter().flatten().min()
}

/// The number that follows `key` at the start of a line of `file`.
fn field(file: &Path, key: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
    rest.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn available_with(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        available_under(root.path())
    }

    const MACHINE: (&str, &str) = ("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 100 kB\n");

    #[test]
    fn without_a_group_limit_the_machine_decides() {
        assert_eq!(available_with(&[]), None);
        let unlimited = [
            MACHINE,
            ("proc/self/cgroup", "0::/\n"),
            ("sys/fs/cgroup/memory.max", "max\n"),
        ];
        assert_eq!(available_with(&unlimited), Some(102_400));
    }

    #[test]
    fn a_parent_group_limits_its_child_and_cache_counts_as_free() {
        let files = [
            MACHINE,
            ("proc/self/cgroup", "0::/parent/child\n"),
            ("sys/fs/cgroup/parent/child/memory.max", "9000\n"),
            ("sys/fs/cgroup/parent/memory.max", "5000\n"),
            ("sys/fs/cgroup/parent/memory.current", "4000\n"),
            (
                "sys/fs/cgroup/parent/memory.stat",
                "inactive_file 700\nactive_file 300\n",
            ),
        ];
        assert_eq!(available_with(&files), Some(2000));
    }

    #[test]
    fn a_first_version_group_is_read_at_a_containers_root() {
        let files = [
            MACHINE,
            ("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n"),
        ];
        assert_eq!(available_with(&files), Some(4000));
    }
}
