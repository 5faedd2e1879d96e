package dev.weft.system.lab;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;

/**
 * Captures the frames on the interface whose index it is given. At its cue it prints how many there were of each
 * EtherType, like {@code 0x86DF=12}, and ends. Given a text too, it prints each place that has it as it passes. It shares no code with the adapter that it watches.
 *
 * <p>It stands in for tcpdump, which does not start as the root of a user namespace.
 */
final class Capture {
    private static final int AF_PACKET = 17;
    private static final int SOCK_RAW = 3;
    private static final short ETH_P_ALL = 3;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int SOCKADDR_LL_BYTES = 20;
    private static final int ETHER_TYPE_OFFSET = 12;
    private static final long HEADER_BYTES = 14;
    private static final long MAX_FRAME_BYTES = 65_536 + HEADER_BYTES;
    private static final int EXCERPT_LENGTH = 32;
    private static final ValueLayout.OfShort NETWORK_SHORT = JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);
    private static final MethodHandle SOCKET = function("socket", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);
    private static final MethodHandle BIND = function("bind", JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle RECV = function("recv", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);

    private Capture() {}

    static void main(String[] args) throws Throwable {
        int socket = (int) SOCKET.invokeExact(AF_PACKET, SOCK_RAW, 0);
        MemorySegment address = Arena.global().allocate(SOCKADDR_LL_BYTES, Integer.BYTES);
        address.set(JAVA_SHORT, 0, (short) AF_PACKET);
        address.set(NETWORK_SHORT, 2, ETH_P_ALL);
        address.set(JAVA_INT, 4, Integer.parseInt(args[0]));
        if ((int) BIND.invokeExact(socket, address, SOCKADDR_LL_BYTES) != 0) {
            throw new IllegalStateException("cannot open a packet socket on interface " + args[0]);
        }
        System.err.println("capturing");
        MemorySegment frame = Arena.global().allocate(args.length > 1 ? MAX_FRAME_BYTES : HEADER_BYTES, Short.BYTES);
        Map<Short, Long> frames = new TreeMap<>();
        while (true) {
            long length = (long) RECV.invokeExact(socket, frame, frame.byteSize(), MSG_DONTWAIT);
            if (length >= HEADER_BYTES) {
                frames.merge(frame.get(NETWORK_SHORT, ETHER_TYPE_OFFSET), 1L, Long::sum);
                if (args.length > 1) {
                    printExcerpt(frame.asSlice(0, length), args[1]);
                }
            } else if (System.in.available() > 0) {
                break;
            } else {
                Thread.sleep(1);
            }
        }
        var line = new StringBuilder();
        frames.forEach((type, count) -> line.append("0x%04X=%d ".formatted(type, count)));
        System.out.println(line.toString().strip());
    }

    private static void printExcerpt(MemorySegment frame, String wanted) {
        var text = new String(frame.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.ISO_8859_1);
        int at = text.indexOf(wanted);
        if (at >= 0) {
            System.out.println(text.substring(at, Math.min(text.length(), at + EXCERPT_LENGTH))
                    .replaceAll("[^ -~]", "."));
        }
    }

    private static MethodHandle function(String name, MemoryLayout result, MemoryLayout... arguments) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, arguments));
    }
}
