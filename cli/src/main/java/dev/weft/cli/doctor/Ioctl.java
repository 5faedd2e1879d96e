package dev.weft.cli.doctor;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/**
 * Asks 64-bit Linux about one interface, through a Unix socket and with no privilege. Unlike sysfs, the answers are always
 * about this process's network namespace.
 */
final class Ioctl implements AutoCloseable {
    static final long FLAGS = 0x8913;
    static final long MTU = 0x8921;
    static final long HARDWARE_ADDRESS = 0x8927;

    private static final long ETHTOOL = 0x8946;
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int NAME_LENGTH = 16;
    private static final int REQUEST_LENGTH = 40;

    /** More than any structure that is asked for. */
    private static final int ETHTOOL_INTS = 32;

    private final Arena arena = Arena.ofAuto();
    private final byte[] name;
    private final int fd;

    Ioctl(String interfaceName) throws IOException {
        name = interfaceName.getBytes(UTF_8);
        fd = call("socket", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT), AF_UNIX, SOCK_DGRAM, 0);
        if (fd < 0) {
            throw new IOException("no Unix socket can be opened");
        }
    }

    /** The value of a {@code struct ifreq}, or nothing if the kernel has no answer. */
    Optional<MemorySegment> ask(long question) {
        return ask(question, MemorySegment.NULL);
    }

    /** The 32-bit fields of an ethtool structure, its command first, or nothing if the driver has no answer. */
    Optional<int[]> ethtool(int command) {
        MemorySegment answer = arena.allocate(JAVA_INT, ETHTOOL_INTS);
        answer.set(JAVA_INT, 0, command);
        return ask(ETHTOOL, answer).map(_ -> answer.toArray(JAVA_INT));
    }

    @Override
    public void close() {
        call("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), fd);
    }

    private Optional<MemorySegment> ask(long question, MemorySegment data) {
        MemorySegment request = arena.allocate(REQUEST_LENGTH, Long.BYTES);
        request.asSlice(0, NAME_LENGTH - 1).copyFrom(MemorySegment.ofArray(name));
        request.set(ADDRESS, NAME_LENGTH, data);
        int result =
                call("ioctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS), fd, question, request);
        return result == 0 ? Optional.of(request.asSlice(NAME_LENGTH)) : Optional.empty();
    }

    private static int call(String function, FunctionDescriptor signature, Object... arguments) {
        Linker linker = Linker.nativeLinker();
        List<Linker.Option> options = function.equals("ioctl") ? List.of(Linker.Option.firstVariadicArg(2)) : List.of();
        try {
            return (int) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow(function),
                            signature,
                            options.toArray(Linker.Option[]::new))
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
