package dev.weft.streams.cluster;

import io.aeron.archive.CatalogView;
import io.aeron.archive.client.AeronArchive;
import io.aeron.archive.client.ArchiveException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks every frame of a log before Aeron sees it, and cuts off a write that a crash tore. */
@SuppressWarnings("ByteBufferBackingArray") // its buffers are whole arrays
final class LogCheck {
    /** Positions in the log. */
    record Extent(long start, long end) {}

    private static final Pattern SEGMENT = Pattern.compile(LogReader.RECORDING + "-(\\d{1,18})\\.rec(\\.del)?");
    private static final int SECTOR = 512;

    private LogCheck() {}

    /** Leaves the log synced, with nothing after its end. It must reach the snapshot's position. */
    static Extent repair(Path archive, long snapshotPosition) throws IOException {
        Extent listed = listed(archive);
        if (listed.start() < 0 || listed.start() > snapshotPosition) {
            throw new DamageException(archive.resolve("archive.catalog"), 0, "the log starts after the snapshot");
        }
        boolean stopped = listed.end() != AeronArchive.NULL_POSITION;
        long limit = stopped ? listed.end() : Long.MAX_VALUE;
        try (var reader = new LogReader(archive, listed.start(), listed.start())) {
            while (reader.position() < limit && reader.load(limit)) {
                reader.advance();
            }
            var found = new Extent(listed.start(), reader.position());
            boolean whole = stopped ? found.end() == limit : isTorn(reader) && !goesOn(archive, found);
            if (!whole || found.end() < snapshotPosition) {
                throw reader.damage("the frame there is missing or fails its checksum");
            }
            keepOnly(archive, found);
            return found;
        }
    }

    private static Extent listed(Path archive) throws IOException {
        Path catalog = archive.resolve("archive.catalog");
        List<Extent> found = new ArrayList<>();
        try {
            if (Files.exists(catalog)) {
                CatalogView.listRecordings(
                        archive.toFile(),
                        (a, b, id, c, d, start, end, firstTerm, segment, term, mtu, e, stream, f, g, h) -> {
                            boolean ours = id == LogReader.RECORDING && stream == Frames.STREAM && firstTerm == 0;
                            boolean sized = segment == Frames.SEGMENT_LENGTH && term == Frames.TERM_LENGTH;
                            if (ours && sized && mtu == Frames.MTU) {
                                found.add(new Extent(start, end));
                            }
                        });
            }
        } catch (ArchiveException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new DamageException(catalog, 0, Faults.describe(e));
        }
        if (found.size() != 1) {
            throw new DamageException(catalog, 0, "it does not list the log");
        }
        return found.get(0);
    }

    /** A segment starts as zeros, so a torn frame has a sector of them. A flipped bit in a frame of zeros is no tear. */
    private static boolean isTorn(LogReader reader) {
        ByteBuffer bytes = reader.bytes();
        int at = reader.offset();
        int held = Math.min(Frames.MTU, bytes.limit() - at);
        if (held < Frames.HEADER || isZero(bytes.array(), at, at + Frames.HEADER)) {
            return true;
        }
        for (int bit = 0; bit < held * Byte.SIZE; bit++) {
            byte original = bytes.get(at + bit / Byte.SIZE);
            bytes.put(at + bit / Byte.SIZE, (byte) (original ^ (1 << (bit % Byte.SIZE))));
            boolean mended = Frames.isSound(bytes, at, reader.position());
            bytes.put(at + bit / Byte.SIZE, original);
            if (mended) {
                return false;
            }
        }
        int length = Math.min(held, Frames.aligned(bytes.getInt(at)));
        for (int from = SECTOR - (int) (reader.position() % SECTOR); from < length; from += SECTOR) {
            if (isZero(bytes.array(), at + from, at + Math.min(length, from + SECTOR))) {
                return true;
            }
        }
        return false;
    }

    /** Whether anything was written after the one block that a crash can have torn. */
    private static boolean goesOn(Path archive, Extent log) throws IOException {
        for (var segment : segments(archive).entrySet()) {
            long base = segment.getValue();
            if (base + Frames.SEGMENT_LENGTH > log.end()) {
                byte[] bytes = Files.readAllBytes(segment.getKey());
                long from = base > log.end() ? 0 : log.end() + Frames.BLOCK_LENGTH - base;
                if (!isZero(bytes, (int) from, bytes.length)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static void keepOnly(Path archive, Extent log) throws IOException {
        for (var segment : segments(archive).entrySet()) {
            Path file = segment.getKey();
            long base = segment.getValue();
            if (base >= log.end() || base + Frames.SEGMENT_LENGTH <= log.start() || log.start() == log.end()) {
                Files.delete(file);
            } else if (base + Frames.SEGMENT_LENGTH >= log.end()) {
                seal(file, (int) (log.end() - base));
            }
        }
        SyncedFiles.sync(archive);
    }

    /** Writes the last block again, because after a failed sync the kernel may hold it in memory alone. */
    private static void seal(Path file, int end) throws IOException {
        try (var segment = new RandomAccessFile(file.toFile(), "rw")) {
            byte[] block = new byte[Math.min(end, Frames.BLOCK_LENGTH)];
            segment.setLength(end);
            segment.setLength(Frames.SEGMENT_LENGTH);
            segment.seek(end - block.length);
            segment.readFully(block);
            segment.seek(end - block.length);
            segment.write(block);
            segment.getFD().sync();
        }
    }

    /** Each segment file with the position that it starts at. Those that the archive was deleting are before all. */
    private static Map<Path, Long> segments(Path archive) throws IOException {
        Map<Path, Long> bases = new HashMap<>();
        try (var files = Files.newDirectoryStream(archive)) {
            for (Path file : files) {
                Matcher name = SEGMENT.matcher(file.getFileName().toString());
                if (name.matches()) {
                    bases.put(file, name.group(2) == null ? Long.parseLong(name.group(1)) : Long.MIN_VALUE);
                }
            }
        }
        return bases;
    }

    private static boolean isZero(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            if (bytes[i] != 0) {
                return false;
            }
        }
        return true;
    }
}
