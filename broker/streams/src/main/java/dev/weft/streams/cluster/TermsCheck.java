package dev.weft.streams.cluster;

import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.NodeStateFile;
import io.aeron.cluster.RecordingLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Aeron's list of terms has no checksum, but it repeats itself: each term starts where the one before it ends. */
final class TermsCheck {
    private static final int ENTRY_LENGTH = 64;

    private TermsCheck() {}

    static void verify(Path directory) throws IOException {
        Path file = directory.resolve(RecordingLog.RECORDING_LOG_FILE_NAME);
        for (Path needed : List.of(file, directory.resolve(NodeStateFile.FILENAME))) {
            if (Files.notExists(needed) || Files.size(needed) == 0) {
                throw new DamageException(needed, 0, "it is missing");
            }
        }
        var bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        long previousEnd = 0;
        for (int at = 0; at + ENTRY_LENGTH <= bytes.limit(); at += ENTRY_LENGTH) {
            long base = bytes.getLong(at + RecordingLog.TERM_BASE_LOG_POSITION_OFFSET);
            if (bytes.getLong(at + RecordingLog.RECORDING_ID_OFFSET) != LogReader.RECORDING
                    || bytes.getLong(at + RecordingLog.LEADERSHIP_TERM_ID_OFFSET) != at / ENTRY_LENGTH
                    || bytes.getInt(at + RecordingLog.ENTRY_TYPE_OFFSET) != RecordingLog.ENTRY_TYPE_TERM
                    || (base != previousEnd && previousEnd != AeronArchive.NULL_POSITION)) {
                throw new DamageException(file, at, "the term there does not follow from the one before");
            }
            previousEnd = bytes.getLong(at + RecordingLog.LOG_POSITION_OFFSET);
        }
    }
}
