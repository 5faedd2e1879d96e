package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Puts commands together from the log's frames. One that its leader did not finish is left out. */
final class CommandReader {
    private static final int MAX_FRAMES_AT_ONCE = 1024;

    private final LogReader log;
    private byte @Nullable [] command;
    private int filled;
    private boolean isLineup;

    CommandReader(LogReader log) {
        this.log = log;
    }

    long position() {
        return log.position();
    }

    /** Whether the last command is a {@link Lineup}, and not the replica's. */
    boolean isLineup() {
        return isLineup;
    }

    boolean isBetweenCommands() {
        return command == null;
    }

    /** Gives the next command that ends within the limit, or null if there is none or it has not read so far yet. */
    byte @Nullable [] next(long limit) throws IOException {
        for (int i = 0; i < MAX_FRAMES_AT_ONCE && log.position() < limit; i++) {
            if (!log.load(limit)) {
                throw log.damage("the frame there is missing or fails its checksum");
            }
            if (!Frames.isPadding(log.bytes(), log.offset())) {
                take(log.bytes(), log.offset());
            }
            log.advance();
            byte[] whole = command;
            if (whole != null && filled == whole.length) {
                command = null;
                return whole;
            }
        }
        return null;
    }

    private void take(ByteBuffer bytes, int at) throws IOException {
        if (bytes.getShort(at + Frames.SCHEMA_OFFSET) != Frames.SCHEMA) {
            // Aeron writes only at the start of a term.
            command = null;
            return;
        }
        int version = bytes.getShort(at + Frames.VERSION_OFFSET);
        if (version != Frames.VERSION) {
            throw new IOException("The log has format " + version + ". Run the version of Weft that the leader runs.");
        }
        int total = bytes.getInt(at + Frames.TOTAL_OFFSET);
        int length = bytes.getInt(at) - Frames.PIECE_OFFSET;
        short kind = bytes.getShort(at + Frames.KIND_OFFSET);
        if (kind != Frames.NEXT && total >= 0 && total <= ReplicatedLog.MAX_COMMAND_LENGTH) {
            command = new byte[total];
            filled = 0;
            isLineup = kind == Frames.LINEUP;
        }
        if (command == null || command.length != total || length < 0 || length > total - filled) {
            throw log.damage("the frame there is no part of a command");
        }
        bytes.get(at + Frames.PIECE_OFFSET, command, filled, length);
        filled += length;
    }
}
