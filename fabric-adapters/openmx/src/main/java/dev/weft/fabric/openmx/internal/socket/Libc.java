package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The C library of 64-bit Linux. An instance keeps the errno of its last call, and so serves one thread at a time. The
 * calls that are made per frame take plain addresses and leave errno alone, because the JDK allocates to
 * capture it.
 */
final class Libc {
    static final int EPERM = 1;
    static final int EINTR = 4;
    static final int ENXIO = 6;
    static final int EAGAIN = 11;
    static final int EACCES = 13;
    static final int EBUSY = 16;
    static final int ENODEV = 19;
    static final int EMSGSIZE = 90;
    static final int EAFNOSUPPORT = 97;
    static final int EADDRINUSE = 98;
    static final int ENOBUFS = 105;
    static final int CLOEXEC = 0x80000;
    static final int SOL_SOCKET = 1;
    static final int MSG_DONTWAIT = 0x40;

    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MAX_STRING_LENGTH = 256;
    private static final long ERRNO_OFFSET =
            Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final Linker.Option ERRNO = Linker.Option.captureCallState("errno");
    private static final MethodHandle SOCKET = function("socket", returningInt(JAVA_INT, JAVA_INT, JAVA_INT), ERRNO);
    private static final MethodHandle BIND = function("bind", returningInt(JAVA_INT, ADDRESS, JAVA_INT), ERRNO);
    private static final MethodHandle CONNECT = function("connect", returningInt(JAVA_INT, JAVA_LONG, JAVA_INT));
    private static final MethodHandle IOCTL =
            function("ioctl", returningInt(JAVA_INT, JAVA_LONG, ADDRESS), ERRNO, Linker.Option.firstVariadicArg(2));
    private static final MethodHandle SETSOCKOPT =
            function("setsockopt", returningInt(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT), ERRNO);
    private static final MethodHandle GETSOCKOPT =
            function("getsockopt", returningInt(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS));
    private static final MethodHandle MMAP = function(
            "mmap",
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG),
            ERRNO);
    private static final MethodHandle MUNMAP = function("munmap", returningInt(JAVA_LONG, JAVA_LONG));
    private static final FunctionDescriptor TRANSFER =
            FunctionDescriptor.of(JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);
    private static final MethodHandle SEND = function("send", TRANSFER);
    private static final MethodHandle SEND_WITH_ERRNO = function("send", TRANSFER, ERRNO);
    private static final MethodHandle RECV = function("recv", TRANSFER);
    private static final MethodHandle SENDMMSG =
            function("sendmmsg", returningInt(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT));
    private static final MethodHandle SENDMMSG_WITH_ERRNO =
            function("sendmmsg", returningInt(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT), ERRNO);
    private static final MethodHandle CLOSE = function("close", returningInt(JAVA_INT));
    private static final MethodHandle STRERROR = function("strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT));
    private static final MethodHandle IF_NAMEINDEX = function("if_nameindex", FunctionDescriptor.of(ADDRESS));
    private static final MethodHandle IF_FREENAMEINDEX =
            function("if_freenameindex", FunctionDescriptor.ofVoid(ADDRESS));

    private final MemorySegment state = Arena.ofAuto().allocate(Linker.Option.captureStateLayout());
    private final MemorySegment optionValue = Arena.ofAuto().allocate(JAVA_INT, 2);
    private final MemorySegment optionLength = Arena.ofAuto().allocate(JAVA_INT);

    int errno() {
        return state.get(JAVA_INT, ERRNO_OFFSET);
    }

    String errorText() {
        return string((MemorySegment) call(STRERROR, errno()));
    }

    int socket(int domain, int type) {
        return (int) call(SOCKET, state, domain, type | CLOEXEC, 0);
    }

    int bind(int fd, MemorySegment address) {
        return (int) call(BIND, state, fd, address, (int) address.byteSize());
    }

    int ioctl(int fd, long request, MemorySegment argument) {
        try {
            return (int) IOCTL.invokeExact(state, fd, request, argument);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static int connect(int fd, long address, int length) {
        try {
            return (int) CONNECT.invokeExact(fd, address, length);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    int setsockopt(int fd, int level, int option, MemorySegment value) {
        return (int) call(SETSOCKOPT, state, fd, level, option, value, (int) value.byteSize());
    }

    /** Sets an option that is an int, or a struct of ints. */
    int setsockopt(int fd, int level, int option, int... values) {
        try (Arena arena = Arena.ofConfined()) {
            return setsockopt(fd, level, option, arena.allocateFrom(JAVA_INT, values));
        }
    }

    /** Reads an option that is an int, or a struct of two, and returns the one at this index. Zero if the call fails. */
    int getsockopt(int fd, int level, int option, int index) {
        optionValue.fill((byte) 0);
        getsockopt(fd, level, option, optionValue);
        return optionValue.getAtIndex(JAVA_INT, index);
    }

    /** Reads an option that is a struct of this size. It leaves errno alone. */
    int getsockopt(int fd, int level, int option, MemorySegment value) {
        optionLength.set(JAVA_INT, 0, (int) value.byteSize());
        try {
            return (int) GETSOCKOPT.invokeExact(fd, level, option, value, optionLength);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Maps a file, or with -1 fresh memory. Null if that fails. */
    @Nullable
    UnsafeBuffer map(int length, int fd, long offset) {
        long address = (long) call(
                MMAP, state, 0L, (long) length, PROT_READ_WRITE, MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, offset);
        return address == -1
                ? null
                : new UnsafeBuffer(
                        MemorySegment.ofAddress(address).reinterpret(length).asByteBuffer());
    }

    /** Any later use fails a bounds check instead of touching unmapped memory. */
    static void unmap(UnsafeBuffer memory) {
        long address = memory.addressOffset();
        long length = memory.capacity();
        memory.wrap(new byte[0]);
        call(MUNMAP, address, length);
    }

    static long send(int fd, long address, long length, int flags) {
        try {
            return (long) SEND.invokeExact(fd, address, length, flags);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    long sendWithErrno(int fd, long address, long length, int flags) {
        try {
            return (long) SEND_WITH_ERRNO.invokeExact(state, fd, address, length, flags);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static long recv(int fd, long address, long length, int flags) {
        try {
            return (long) RECV.invokeExact(fd, address, length, flags);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static int sendmmsg(int fd, long messages, int count, int flags) {
        try {
            return (int) SENDMMSG.invokeExact(fd, messages, count, flags);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    int sendmmsgWithErrno(int fd, long messages, int count, int flags) {
        try {
            return (int) SENDMMSG_WITH_ERRNO.invokeExact(state, fd, messages, count, flags);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static void close(int fd) {
        call(CLOSE, fd);
    }

    static MemorySegment ifNameindex() {
        return (MemorySegment) call(IF_NAMEINDEX);
    }

    static void ifFreenameindex(MemorySegment list) {
        call(IF_FREENAMEINDEX, list);
    }

    static String string(MemorySegment pointer) {
        return pointer.reinterpret(MAX_STRING_LENGTH).getString(0);
    }

    private static Object call(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException e ? e : new IllegalStateException(failure);
    }

    private static FunctionDescriptor returningInt(MemoryLayout... arguments) {
        return FunctionDescriptor.of(JAVA_INT, arguments);
    }

    private static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor, options);
    }
}
