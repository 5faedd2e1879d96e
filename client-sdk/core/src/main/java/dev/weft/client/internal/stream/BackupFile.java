package dev.weft.client.internal.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a backup: the line {@code weft backup 2}, and then sections, each an i32 length, the i32 CRC32C of its number and bytes, and
 * the bytes. The first is a {@link BackupWriter.Head}, the last is empty, and those between are the {@link Reply replies} to a read that exports.
 */
final class BackupFile {
    private static final String TITLE = "weft backup ";
    private static final int VERSION = 2;
    private static final int FIRST_LINE_LENGTH = TITLE.length() + 2;
    private static final int SECTION_HEADER_LENGTH = 2 * Integer.BYTES;
    private static final int MAX_SECTION_LENGTH = 16 * 1024 * 1024;

    private final Path file;
    private final InputStream in;
    private final String firstLine;
    private Place place = new Place(FIRST_LINE_LENGTH, 0);

    /** Behind so many sections. */
    record Place(long offset, long sections) {}

    /** Writes sections. */
    static final class Writer {
        private final OutputStream out;
        private long sections;

        Writer(OutputStream out, Place place) throws IOException {
            this.out = out;
            sections = place.sections;
            if (sections == 0) {
                out.write((TITLE + VERSION + "\n").getBytes(US_ASCII));
            }
        }

        void write(byte[] section) throws IOException {
            out.write(new ByteWriter(SECTION_HEADER_LENGTH)
                    .putInt(section.length)
                    .putInt(checksum(sections++, section))
                    .array());
            out.write(section);
        }
    }

    /** The caller closes the input. */
    BackupFile(Path file, InputStream in) throws IOException {
        this.file = file;
        this.in = new BufferedInputStream(in);
        firstLine = new String(this.in.readNBytes(FIRST_LINE_LENGTH), US_ASCII);
    }

    static WeftException failure(String verb, Path file, IOException cause, String remedy) {
        return new WeftException(
                Reason.STORAGE,
                "Cannot " + verb + " " + Text.quoted(file.toString()) + ": " + Text.printable(FileErrors.cause(cause))
                        + ". " + remedy,
                cause);
    }

    /** Zero unless it is one that can be read. */
    int version() {
        return IntStream.rangeClosed(1, VERSION)
                .filter(each -> firstLine.equals(TITLE + each + "\n"))
                .findAny()
                .orElse(0);
    }

    Place place() {
        return place;
    }

    /** Throws a {@link WeftException} if the file is no backup, or is damaged. */
    byte[] nextSection() throws IOException {
        if (version() == 0) {
            throw bad(
                    firstLine.startsWith(TITLE)
                            ? "is a backup of a later version. Restore it with that version of Weft."
                            : "is no backup of a stream. Check that it is the right file.");
        }
        byte[] section = trySection();
        if (section == null) {
            throw bad(
                    "is damaged or cut short, in the part that begins at byte " + place.offset + ". Use another copy.");
        }
        return section;
    }

    /** Null if it is damaged or cut short. */
    byte @Nullable [] trySection() throws IOException {
        byte[] header = in.readNBytes(SECTION_HEADER_LENGTH);
        int length = header.length == SECTION_HEADER_LENGTH ? ByteReader.intAt(header, 0) : -1;
        byte[] section = in.readNBytes(length < 0 || length > MAX_SECTION_LENGTH ? 0 : length);
        if (section.length != length || ByteReader.intAt(header, Integer.BYTES) != checksum(place.sections, section)) {
            return null;
        }
        place = new Place(place.offset + SECTION_HEADER_LENGTH + length, place.sections + 1);
        return section;
    }

    private WeftException bad(String problem) {
        return new WeftException(Reason.STORAGE, "The file " + Text.quoted(file.toString()) + " " + problem);
    }

    private static int checksum(long number, byte[] section) {
        var crc = new CRC32C();
        crc.update(new ByteWriter(Long.BYTES).putLong(number).array());
        crc.update(section);
        return (int) crc.getValue();
    }
}
