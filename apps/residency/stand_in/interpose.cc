// SPDX-License-Identifier: GPL-3.0-or-later
//
// Preloaded, this library takes the place of the kernel's i915 render node, so that Intel's
// unmodified OpenCL driver runs without a GPU. See docs/intel-crash.md.
//
// The faults under study are uses of freed memory. So that it does not cover them up by reusing
// that memory, nothing in this folder allocates.

#undef _FORTIFY_SOURCE // It would define some of these functions too.

#include "render_node.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <string_view>

namespace {

//! The node is one file in memory, and is known by its inode under whatever descriptor.
std::atomic<ino_t> node_inode{ 0 };

template <class Function>
Function* next(const char* name)
{
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int fail(int error)
{
    errno = error;
    return -1;
}

//! A real GPU's nodes are hidden, or the driver would take them.
bool among_nodes(std::string_view path) { return path.rfind("/dev/dri", 0) == 0; }

ino_t inode_of(int descriptor)
{
    struct stat found = {};
    return fstat(descriptor, &found) == 0 && S_ISREG(found.st_mode) && found.st_nlink == 0
               ? found.st_ino
               : 0;
}

int open_file(const char* path, int flags, mode_t mode)
{
    if (!among_nodes(path)) {
        return openat(AT_FDCWD, path, flags, mode);
    }
    if (std::string_view(path) != "/dev/dri/renderD128") {
        return fail(ENOENT);
    }
    static const int node = memfd_create("stand-in render node", MFD_CLOEXEC);
    node_inode = inode_of(node);
    return fcntl(node, F_DUPFD_CLOEXEC, 0);
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

int open(const char* path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_file(path, flags, mode);
}

int __open_2(const char* path, int flags) { return open_file(path, flags, 0); }
int open64(const char* path, int flags, ...) __attribute__((alias("open")));
int __open64_2(const char* path, int flags) __attribute__((alias("__open_2")));

DIR* opendir(const char* path)
{
    static const auto real = next<DIR*(const char*)>("opendir");
    if (among_nodes(path)) {
        errno = ENOENT;
        return nullptr;
    }
    return real(path);
}

int ioctl(int descriptor, unsigned long request, ...) noexcept
{
    static const auto real = next<int(int, unsigned long, ...)>("ioctl");
    va_list rest;
    va_start(rest, request);
    void* const argument = va_arg(rest, void*);
    va_end(rest);
    if (node_inode == 0 || inode_of(descriptor) != node_inode) {
        return real(descriptor, request, argument);
    }
    const int error = gr::cldsp::stand_in::answer(request, argument);
    return error != 0 ? fail(error) : 0;
}

// Some of the driver's debug keys make it look for a simulator on the network.
int socket(int /*domain*/, int /*type*/, int /*protocol*/) noexcept { return fail(EACCES); }
int connect(int /*socket*/, const sockaddr* /*to*/, socklen_t /*size*/) { return fail(EACCES); }

} // extern "C"
#pragma GCC visibility pop
