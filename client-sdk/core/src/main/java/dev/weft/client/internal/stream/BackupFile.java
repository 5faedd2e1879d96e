package dev.weft.client.internal.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Reads and writes a backup: the line {@code weft backup 1}, and then sections, each an i32 length, the i32 CRC32C of its number
 * and bytes, and the bytes. The first has the stream's {@link Fields}, the last is empty, and those between have blocks.
 */
final class BackupFile implements Closeable {
    private static final String TITLE = "weft backup ";
    private static final byte[] FIRST_LINE = (TITLE + "1\n").getBytes(US_ASCII);
    private static final int SECTION_HEADER_LENGTH = 2 * Integer.BYTES;
    private static final int MAX_SECTION_LENGTH = 16 * 1024 * 1024;

    private final Path file;
    private final InputStream in;
    private long offset = FIRST_LINE.length;
    private long sections;

    /** Writes sections. */
    static final class Writer {
        private final OutputStream out;
        private long sections;

        Writer(OutputStream out) throws IOException {
            this.out = out;
            out.write(FIRST_LINE);
        }

        void write(byte[] section) throws IOException {
            out.write(Batch.littleEndian(new byte[SECTION_HEADER_LENGTH])
                    .putInt(section.length)
                    .putInt(checksum(sections++, section))
                    .array());
            out.write(section);
        }
    }

    BackupFile(Path file) throws IOException {
        this.file = file;
        in = new BufferedInputStream(Files.newInputStream(file));
    }

    /** Throws a {@link WeftException} if the file is no backup, or is damaged. */
    byte[] nextSection() throws IOException {
        if (sections == 0) {
            requireFirstLine();
        }
        ByteBuffer header = Batch.littleEndian(in.readNBytes(SECTION_HEADER_LENGTH));
        int length = header.remaining() == SECTION_HEADER_LENGTH ? header.getInt() : -1;
        byte[] section = in.readNBytes(length < 0 || length > MAX_SECTION_LENGTH ? 0 : length);
        if (section.length != length || header.getInt() != checksum(sections++, section)) {
            throw bad("is damaged or cut short, in the part that begins at byte " + offset + ". Use another copy.");
        }
        offset += SECTION_HEADER_LENGTH + length;
        return section;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private void requireFirstLine() throws IOException {
        byte[] line = in.readNBytes(FIRST_LINE.length);
        if (!Arrays.equals(line, FIRST_LINE)) {
            throw bad(
                    new String(line, US_ASCII).startsWith(TITLE)
                            ? "is a backup of a later version. Restore it with that version of Weft."
                            : "is no backup of a stream. Check that it is the right file.");
        }
    }

    private WeftException bad(String problem) {
        return new WeftException(Reason.STORAGE, "The file " + Text.quoted(file.toString()) + " " + problem);
    }

    private static int checksum(long number, byte[] section) {
        var crc = new CRC32C();
        crc.update(Batch.littleEndian(new byte[Long.BYTES]).putLong(number).array());
        crc.update(section);
        return (int) crc.getValue();
    }
}
