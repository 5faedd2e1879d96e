package dev.weft.fabric.openmx.internal.socket;

import static dev.weft.fabric.openmx.internal.wire.EndpointPacket.ENDPOINTS;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Holds one endpoint number of an interface against other processes, and finds out which they hold. Each is an abstract
 * socket name, which belongs to the network namespace, as interfaces do, and is freed when its owner dies.
 */
final class EndpointLock implements AutoCloseable {
    private static final int ADDRESS_LENGTH = 32;

    private final MemorySegment addresses = Arena.ofAuto().allocate((long) ENDPOINTS * ADDRESS_LENGTH, Short.BYTES);
    private final int fd;
    private final int probeFd;
    private final int number;

    /**
     * Takes the first of the wanted numbers that is free.
     *
     * @param probeFd a Unix datagram socket that outlives the lock
     */
    EndpointLock(Libc libc, int probeFd, Nic nic, List<Integer> wanted) {
        this.probeFd = probeFd;
        for (int endpoint = 0; endpoint < ENDPOINTS; endpoint++) {
            byte[] name = ("\0weft-omx-" + nic.index() + "-" + endpoint).getBytes(StandardCharsets.US_ASCII);
            address(endpoint).set(JAVA_SHORT, 0, (short) Sockets.AF_UNIX);
            address(endpoint).asSlice(Short.BYTES).copyFrom(MemorySegment.ofArray(name));
        }
        fd = Sockets.openUnix(libc, nic.name());
        try {
            number = bindFirstFree(libc, nic, wanted);
        } catch (FabricException e) {
            close();
            throw e;
        }
    }

    int number() {
        return number;
    }

    boolean isHeldByAnother(int endpoint) {
        long address = addresses.address() + (long) endpoint * ADDRESS_LENGTH;
        return endpoint != number && Libc.connect(probeFd, address, ADDRESS_LENGTH) == 0;
    }

    boolean isAnyHigherHeld() {
        for (int endpoint = ENDPOINTS - 1; endpoint > number; endpoint--) {
            if (isHeldByAnother(endpoint)) {
                return true;
            }
        }
        return false;
    }

    /** A bit for each number that another holds. */
    int others() {
        int mask = 0;
        for (int endpoint = 0; endpoint < ENDPOINTS; endpoint++) {
            mask |= isHeldByAnother(endpoint) ? 1 << endpoint : 0;
        }
        return mask;
    }

    @Override
    public void close() {
        Libc.close(fd);
    }

    private int bindFirstFree(Libc libc, Nic nic, List<Integer> wanted) {
        for (int endpoint : wanted) {
            if (libc.bind(fd, address(endpoint)) == 0) {
                return endpoint;
            }
            if (libc.errno() != Libc.EADDRINUSE) {
                throw Sockets.failure(libc, "reserve an endpoint on", nic.name());
            }
        }
        throw new FabricException(
                wanted.size() == 1
                        ? "Open-MX endpoint " + wanted.getFirst() + " on " + Text.quoted(nic.name())
                                + " is in use. Stop the program that has it, or choose another endpoint."
                        : "All " + ENDPOINTS + " Open-MX endpoints on " + Text.quoted(nic.name())
                                + " are in use. Stop a program that has one, or name another interface.");
    }

    private MemorySegment address(int endpoint) {
        return addresses.asSlice((long) endpoint * ADDRESS_LENGTH, ADDRESS_LENGTH);
    }
}
