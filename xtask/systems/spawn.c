// Under qemu, a program for Arm cannot start another, unless root has told the kernel about qemu.
// So the linker sends Rust's calls of posix_spawnp here, and this puts qemu before such a program.

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

__typeof__(posix_spawnp) __real_posix_spawnp;

static int is_for_arm(const char *path) {
    Elf64_Ehdr header = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    int is_whole = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return is_whole && !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_machine == EM_AARCH64;
}

int __wrap_posix_spawnp(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const words[],
                        char *const variables[]) {
    if (!is_for_arm(path))
        return __real_posix_spawnp(pid, path, actions, attributes, words, variables);
    size_t count = 0;
    while (words[count]) count++;
    char *longer[count + 2];
    longer[0] = "qemu-aarch64";
    memcpy(longer + 1, words, (count + 1) * sizeof *words);
    return __real_posix_spawnp(pid, longer[0], actions, attributes, longer, variables);
}
