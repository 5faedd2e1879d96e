package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An Ethernet interface, as ioctls describe it. Sysfs may show another network namespace, and the JDK leaves out
 * interfaces that have no IP address.
 *
 * @param name what the user calls it
 * @param index what the kernel calls it
 * @param mac its address
 * @param mtu its MTU
 */
record Nic(String name, int index, long mac, int mtu) {
    private static final int MAX_NAME_LENGTH = 15;
    private static final int MAX_NAMES_SHOWN = 20;
    private static final int MAC_LENGTH = 6;
    private static final int IFREQ_LENGTH = 40;
    private static final int IFREQ_VALUE = 16;
    private static final int NAMEINDEX_LENGTH = 16;
    private static final long SIOCGIFMTU = 0x8921;
    private static final long SIOCGIFHWADDR = 0x8927;
    private static final long SIOCGIFINDEX = 0x8933;
    private static final int ARPHRD_ETHER = 1;

    /** Looks an interface up through any open socket. Returns null if there is none of that name at present. */
    static @Nullable Nic find(Libc libc, int fd, String name) {
        byte[] nameBytes = name.getBytes(StandardCharsets.UTF_8);
        // The kernel would cut a name short at a colon or at its limit, and so find another interface.
        if (name.isEmpty() || nameBytes.length > MAX_NAME_LENGTH || name.contains(":") || name.contains("\0")) {
            throw new FabricException(missing(name));
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment request = arena.allocate(IFREQ_LENGTH, Long.BYTES);
            request.copyFrom(MemorySegment.ofArray(nameBytes));
            MemorySegment value = request.asSlice(IFREQ_VALUE);
            int index = ask(libc, fd, name, SIOCGIFINDEX, request) ? value.get(JAVA_INT, 0) : -1;
            int mtu = ask(libc, fd, name, SIOCGIFMTU, request) ? value.get(JAVA_INT, 0) : -1;
            if (index < 0 || mtu < 0 || !ask(libc, fd, name, SIOCGIFHWADDR, request)) {
                return null;
            }
            if (value.get(JAVA_SHORT, 0) != ARPHRD_ETHER) {
                throw new FabricException("Interface " + Text.quoted(name)
                        + " is not Ethernet, which Open-MX needs. Name an Ethernet interface, or use tcp://.");
            }
            if (mtu < Sizes.MIN_MTU) {
                throw new FabricException("Interface " + Text.quoted(name) + " has an MTU of " + mtu
                        + ", and Open-MX needs " + Sizes.MIN_MTU + ". Raise it with 'ip link set NAME mtu 1500'.");
            }
            long mac = 0;
            for (int i = 0; i < MAC_LENGTH; i++) {
                mac = mac << Byte.SIZE | (value.get(JAVA_BYTE, Short.BYTES + i) & 0xFF);
            }
            return new Nic(name, index, mac, mtu);
        }
    }

    static String missing(String name) {
        List<String> names = names();
        String shown = String.join(", ", names.subList(0, Math.min(names.size(), MAX_NAMES_SHOWN)));
        return "There is no network interface " + Text.quoted(name) + ". Create it, or name one of these: "
                + Text.printable(shown) + (names.size() > MAX_NAMES_SHOWN ? ", and more in 'ip link'." : ".");
    }

    /** Returns false if there is no such interface. */
    private static boolean ask(Libc libc, int fd, String name, long question, MemorySegment request) {
        boolean answered = libc.ioctl(fd, question, request) == 0;
        if (!answered && libc.errno() != Libc.ENODEV) {
            throw Sockets.failure(libc, "look up", name);
        }
        return answered;
    }

    private static List<String> names() {
        var names = new ArrayList<String>();
        MemorySegment list = Libc.ifNameindex();
        if (list.address() != 0) {
            MemorySegment entries = list.reinterpret(Long.MAX_VALUE);
            for (long at = 0; entries.get(JAVA_INT, at) != 0; at += NAMEINDEX_LENGTH) {
                names.add(Libc.string(entries.get(ADDRESS, at + Long.BYTES)));
            }
            Libc.ifFreenameindex(list);
        }
        return names;
    }
}
