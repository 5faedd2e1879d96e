package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.agrona.BitUtil;

/** Asks the kernel, through netlink, whether somebody shapes or filters what leaves an interface. */
final class Qdiscs implements AutoCloseable {
    /** The kernel would not say. */
    static final String UNKNOWN = "?";

    private static final int AF_NETLINK = 16;
    private static final int RTMGRP_TC = 8;
    private static final short RTM_NEWQDISC = 36;
    private static final short RTM_DELQDISC = 37;
    private static final short RTM_GETQDISC = 38;
    private static final short DUMP_REQUEST = 0x301;
    private static final short NLMSG_DONE = 3;
    private static final short TCA_KIND = 1;

    // A struct nlmsghdr, and behind it a struct tcmsg and its attributes, of which the first is the kind.
    private static final int TYPE = 4;
    private static final int FLAGS = 6;
    private static final int INDEX = 20;
    private static final int HANDLE = 24;
    private static final int ATTRIBUTES = 36;

    private final MemorySegment buffer = Arena.ofAuto().allocate(32 * 1024, Long.BYTES);
    private final int index;
    private final int fd;
    private String special;
    private boolean hasChanged;

    Qdiscs(Libc libc, Nic nic) {
        index = nic.index();
        fd = libc.socket(AF_NETLINK, Sockets.SOCK_RAW);
        buffer.set(JAVA_SHORT, 0, (short) AF_NETLINK);
        buffer.set(JAVA_INT, 8, RTMGRP_TC);
        special = libc.bind(fd, buffer.asSlice(0, 12)) < 0 ? UNKNOWN : ask();
    }

    /** The kind of a discipline that somebody has set there, or empty. It asks anew only if the kernel has told of a change. */
    String special() {
        while (receive() > 0) {
            hasChanged = true;
        }
        special = hasChanged ? ask() : special;
        return special;
    }

    @Override
    public void close() {
        Libc.close(fd);
    }

    private String ask() {
        hasChanged = false;
        buffer.asSlice(0, ATTRIBUTES).fill((byte) 0);
        buffer.set(JAVA_INT, 0, ATTRIBUTES);
        buffer.set(JAVA_SHORT, TYPE, RTM_GETQDISC);
        buffer.set(JAVA_SHORT, FLAGS, DUMP_REQUEST);
        Libc.send(fd, buffer.address(), ATTRIBUTES, Libc.MSG_DONTWAIT);

        String found = "";
        for (long length = receive(); length > 0; length = receive()) {
            for (long at = 0; at < length; at += BitUtil.align(buffer.get(JAVA_INT, at), Integer.BYTES)) {
                short type = buffer.get(JAVA_SHORT, at + TYPE);
                if (type == NLMSG_DONE) {
                    return found;
                } else if (type == RTM_DELQDISC) {
                    hasChanged = true;
                } else if (type == RTM_NEWQDISC
                        && buffer.get(JAVA_INT, at + INDEX) == index
                        && buffer.get(JAVA_SHORT, at + ATTRIBUTES + Short.BYTES) == TCA_KIND) {
                    String kind = buffer.getString(at + ATTRIBUTES + Integer.BYTES);
                    // A default has no handle.
                    found = buffer.get(JAVA_INT, at + HANDLE) == 0 || kind.equals("ingress") ? found : kind;
                }
            }
        }
        return UNKNOWN;
    }

    private long receive() {
        return Libc.recv(fd, buffer.address(), buffer.byteSize(), Libc.MSG_DONTWAIT);
    }
}
