// Under qemu, a program for Arm cannot start another, unless root has told the kernel about qemu.
// So the linker sends Rust's two ways to start a program here, and this puts qemu before such a one.

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

__typeof__(posix_spawnp) __real_posix_spawnp;
__typeof__(execvp) __real_execvp;

static int is_for_arm(const char *path) {
    Elf64_Ehdr header = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    int is_whole = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return is_whole && !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_machine == EM_AARCH64;
}

static size_t count(char *const words[]) {
    size_t n = 0;
    while (words[n]) n++;
    return n;
}

// `longer` has room for qemu, the words and a null.
static void put_qemu_first(char *longer[], char *const words[]) {
    longer[0] = "qemu-aarch64";
    memcpy(longer + 1, words, (count(words) + 1) * sizeof *words);
}

int __wrap_posix_spawnp(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const words[],
                        char *const variables[]) {
    if (!is_for_arm(path))
        return __real_posix_spawnp(pid, path, actions, attributes, words, variables);
    char *longer[count(words) + 2];
    put_qemu_first(longer, words);
    return __real_posix_spawnp(pid, longer[0], actions, attributes, longer, variables);
}

// Rust forks and calls this instead, for a command that has a `pre_exec`.
int __wrap_execvp(const char *path, char *const words[]) {
    if (!is_for_arm(path)) return __real_execvp(path, words);
    char *longer[count(words) + 2];
    put_qemu_first(longer, words);
    return __real_execvp(longer[0], longer);
}
