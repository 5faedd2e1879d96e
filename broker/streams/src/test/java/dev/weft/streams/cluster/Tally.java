package dev.weft.streams.cluster;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;

/** A replica that counts its commands and hashes them in order. Each starts with its number. */
class Tally implements Replica {
    /** What it has applied. */
    record State(long count, long hash) {}

    /** Makes a snapshot too long for one batch of datagrams. */
    private static final int SNAPSHOT_LENGTH = 100_000;

    private static final int DIGITS = 12;

    volatile State state = new State(0, 0);
    volatile Health health = new Health("", true);
    volatile boolean leading;
    volatile boolean busy;
    volatile long restoredCount;
    volatile long position;
    volatile String violation = "";

    static byte[] command(long number, int length) {
        byte[] command = new byte[DIGITS + length];
        new SplittableRandom().nextBytes(command);
        byte[] digits = String.format(Locale.ROOT, "#%010d#", number).getBytes(StandardCharsets.US_ASCII);
        System.arraycopy(digits, 0, command, 0, DIGITS);
        return command;
    }

    static State after(State state, byte[] command) {
        var crc = new CRC32C();
        crc.update(command);
        return new State(state.count() + 1, state.hash() * 1_000_003 + crc.getValue());
    }

    @Override
    public Health health() {
        return health;
    }

    @Override
    public void restore(Snapshot given) {
        byte[] snapshot = given.state();
        position = given.position();
        var bytes = ByteBuffer.wrap(snapshot);
        state = snapshot.length == 0 ? new State(0, 0) : new State(bytes.getLong(), bytes.getLong());
        restoredCount = state.count();
    }

    @Override
    public boolean apply(byte[] command, long end) {
        if (busy) {
            return false;
        }
        long number = Long.parseLong(new String(command, 1, DIGITS - 2, StandardCharsets.US_ASCII));
        if (number != state.count() + 1) {
            violation = "command " + number + " came after " + state.count();
        }
        state = after(state, command);
        position = end;
        return true;
    }

    @Override
    public CompletableFuture<Snapshot> snapshot() {
        var bytes = ByteBuffer.allocate(SNAPSHOT_LENGTH).putLong(state.count()).putLong(state.hash());
        var taken = new Snapshot(position, bytes.array());
        return CompletableFuture.supplyAsync(() -> taken);
    }

    @Override
    public void onLeading(boolean now) {
        if (now == leading) {
            violation = "told twice that leading is " + now;
        }
        leading = now;
    }
}
