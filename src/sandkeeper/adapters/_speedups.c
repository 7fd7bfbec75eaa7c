/* Two loops of system calls, made without the interpreter's lock; _speedups.pyi says what they do.
 * Neither reports an error. On any doubt each declines, and the caller does the same work in Python. */
#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <fcntl.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

#define SMALL (1 << 20)

/* As `stamps._LAYOUT`, which has no padding at its end. */
struct stamp { long long ctime_ns; double mtime; long long size; unsigned long long inode; unsigned mode; };
#define SIZE ((Py_ssize_t)(offsetof(struct stamp, mode) + sizeof(unsigned)))

static int matches(const struct stat *now, const char *packed) {
    struct stamp then;
    memcpy(&then, packed, SIZE);
    /* Python may have rounded the modification time's last bit the other way. */
    return then.ctime_ns == now->st_ctim.tv_sec * 1000000000LL + now->st_ctim.tv_nsec
        && fabs(then.mtime - (now->st_mtim.tv_sec + 1e-9 * now->st_mtim.tv_nsec)) < 3e-7
        && then.size == now->st_size && then.inode == now->st_ino && then.mode == now->st_mode;
}

static int files_match(int folder, const char *names, const char *stamps, Py_ssize_t left) {
    for (; *names; stamps += SIZE, left -= SIZE) {
        char name[1024];
        struct stat now;
        size_t length = strcspn(names, "/");
        if (length >= sizeof name || left < SIZE) return 0;
        memcpy(name, names, length);
        name[length] = 0;
        if (fstatat(folder, name, &now, AT_SYMLINK_NOFOLLOW) || !matches(&now, stamps)) return 0;
        names += length + (names[length] == '/');
    }
    return !left;
}

static PyObject *is_unchanged(PyObject *module, PyObject *arguments) {
    const char *path, *stamp, *names, *stamps;
    Py_ssize_t stamp_size, stamps_size;
    struct stat now;
    int root, same = 0;
    if (!PyArg_ParseTuple(arguments, "iyy#yy#", &root, &path, &stamp, &stamp_size, &names, &stamps, &stamps_size))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    int folder = openat(root, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0) {
        same = stamp_size == SIZE && !fstat(folder, &now) && matches(&now, stamp)
            && files_match(folder, names, stamps, stamps_size);
        close(folder);
    }
    Py_END_ALLOW_THREADS
    return PyBool_FromLong(same);
}

static int is_plain_and_small(const struct stat *file) {
    return S_ISREG(file->st_mode) && file->st_size <= SMALL && file->st_blocks * 512 >= file->st_size;
}

static int write_file(int folder, const char *name, const char *data, const struct stat *like) {
    struct timespec times[] = {like->st_atim, like->st_mtim};
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) return 0;
    int done = write(fd, data, like->st_size) == like->st_size
        && !fchmod(fd, like->st_mode & 0777) && !futimens(fd, times);
    if (!close(fd) && done) return 1;
    unlinkat(folder, name, 0);
    return 0;
}

static PyObject *copy_small(PyObject *module, PyObject *arguments) {
    const char *source, *name;
    char *data = NULL;
    struct stat file;
    int folder, done = 0;
    if (!PyArg_ParseTuple(arguments, "yiy", &source, &folder, &name)) return NULL;
    Py_BEGIN_ALLOW_THREADS
    int fd = open(source, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        done = !fstat(fd, &file) && is_plain_and_small(&file) && (data = malloc(file.st_size + 1))
            && read(fd, data, file.st_size) == file.st_size && write_file(folder, name, data, &file);
        close(fd);
    }
    Py_END_ALLOW_THREADS
    PyObject *contents = done ? PyBytes_FromStringAndSize(data, file.st_size) : Py_NewRef(Py_None);
    free(data);
    return contents;
}

static PyMethodDef methods[] = {
    {"is_unchanged", is_unchanged, METH_VARARGS, NULL}, {"copy_small", copy_small, METH_VARARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_speedups", .m_methods = methods};

PyMODINIT_FUNC PyInit__speedups(void) { return PyModuleDef_Init(&definition); }
