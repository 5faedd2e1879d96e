package dev.weft.fabric.libfabric;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.weft.fabric.FabricException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.UnsafeApi;
import org.jspecify.annotations.Nullable;

/**
 * A lock that can be given up on, in front of one that cannot. The shm provider guards each endpoint with a spin lock in shared
 * memory, which its owner takes to receive and others take to send. A process that is killed or stopped while it has that lock would
 * leave the rest spinning inside libfabric. So nobody calls the provider without first getting through that endpoint's gate.
 *
 * <p>The gate is one int: {@link #FREE}, {@link #VISITED}, {@link #OWNER}, or the id that the owner has given the visitor's link.
 */
final class Gate implements AutoCloseable {
    private static final int FREE = 0;
    private static final int VISITED = 1;
    private static final int OWNER = -1;
    private static final int TRIES = 32;
    private static final long CLOSING_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Arena arena = Arena.ofShared();
    private final long word;
    private final @Nullable Path owned;

    private Gate(FileChannel channel, @Nullable Path owned) throws IOException {
        this.owned = owned;
        word = channel.map(FileChannel.MapMode.READ_WRITE, 0, Integer.BYTES, arena)
                .address();
    }

    static Gate create(Path file) {
        var permissions = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
        try (var channel = FileChannel.open(file, Set.of(CREATE_NEW, READ, WRITE), permissions)) {
            channel.write(ByteBuffer.allocate(Integer.BYTES));
            return new Gate(channel, file);
        } catch (IOException e) {
            throw new FabricException("Cannot create " + file + ". Check that its volume is writable and has room.", e);
        }
    }

    static Gate ofPeer(Path file) {
        try (var channel = FileChannel.open(file, READ, WRITE)) {
            return new Gate(channel, null);
        } catch (IOException e) {
            throw ShmFiles.unreachable(e);
        }
    }

    boolean visit(int linkId) {
        for (int i = 0; i < TRIES; i++) {
            if (take(FREE, linkId) || take(VISITED, linkId)) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    void endVisit() {
        UnsafeApi.putIntRelease(null, word, VISITED);
    }

    /** Makes the owner drive its provider, as a visit would. */
    void knock() {
        if (isUntouched()) {
            take(FREE, VISITED);
        }
    }

    /** Whether nobody has come since the owner left, so that nothing can have arrived. */
    boolean isUntouched() {
        return state() == FREE;
    }

    boolean isHeldBy(int linkId) {
        return state() == linkId;
    }

    boolean enter() {
        int state = state();
        return (state == FREE || state == VISITED) && take(state, OWNER);
    }

    void leave() {
        UnsafeApi.putIntRelease(null, word, FREE);
    }

    /** The owner shuts it for good, since a visitor in the same process would touch memory that goes with the endpoint. */
    @Override
    public void close() {
        if (owned != null) {
            long startNs = System.nanoTime();
            while (!enter() && System.nanoTime() - startNs < CLOSING_NS) {
                LockSupport.parkNanos(CLOSING_NS / 1000);
            }
            owned.toFile().delete();
        }
        arena.close();
    }

    private int state() {
        return UnsafeApi.getIntVolatile(null, word);
    }

    private boolean take(int from, int holder) {
        return UnsafeApi.compareAndSetInt(null, word, from, holder);
    }
}
