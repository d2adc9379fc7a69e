"""The system calls that a worker may make. Every other one fails with a permission error."""

import ctypes
import errno
import fcntl
import os
import tempfile
from contextlib import suppress

from grader.sandbox.processes import prctl

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 fsync fdatasync ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    mmap munmap mremap mprotect madvise brk
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep
    select pselect6 poll ppoll pause
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
""".split()  # noqa: SIM905
_CLONE_THREAD = 0x10000
_SET_SECCOMP, _FILTER_MODE, _INSTRUCTION_SIZE = 22, 2, 8


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SyscallFilter:
    """Compiled once, in the template, so that a worker only has to install it."""

    def __init__(self) -> None:
        code = _compile()
        self._program = _Program(len(code) // _INSTRUCTION_SIZE, code)

    def install(self) -> None:
        prctl(_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(self._program))


def _compile() -> bytes:
    import pyseccomp as seccomp  # fails where the system lacks libseccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: object) -> None:
        with suppress(OSError):  # a call that this libseccomp does not know stays refused
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED:
        allow(name)
    # Before Linux 6.2, Landlock lets a file that may be read be emptied by O_RDONLY | O_TRUNC.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    # Not F_SETOWN, which would have the kernel signal another process.
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL"):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, getattr(fcntl, f"F_{command}")))
    # With these two errors, and no others, the C library and Python take another way.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    with tempfile.TemporaryFile() as compiled:
        rules.export_bpf(compiled)
        compiled.seek(0)
        return compiled.read()
