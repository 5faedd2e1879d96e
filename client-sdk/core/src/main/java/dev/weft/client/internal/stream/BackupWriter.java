package dev.weft.client.internal.stream;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.UseRequest;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies a stream to a file. That grows under another name, from which a later try goes on, and appears only when it is whole. Its methods block. */
final class BackupWriter {
    private static final int BUFFER_BYTES = 256 * 1024;

    private final Calls calls;
    private final StreamFacts stream;
    private final @Nullable Consumer<WeftException> onDamage;
    private long messages;
    private long next;

    /** The first section of a backup. */
    record Head(long streamId, StreamConfig config) {}

    /** Without a handler, damage is a failure. */
    BackupWriter(Calls calls, StreamFacts stream, @Nullable Consumer<WeftException> onDamage) {
        this.calls = calls;
        this.stream = stream;
        this.onDamage = onDamage;
    }

    /** Returns the number of messages. */
    long write(Path file) {
        try {
            Path whole = file.toAbsolutePath();
            if (Files.exists(whole)) {
                throw new IOException("it exists");
            } else if (!Files.isDirectory(whole.resolveSibling("."))) {
                throw new IOException("its directory is missing");
            }
            Path partial = whole.resolveSibling(whole.getFileName() + "." + Long.toHexString(stream.id()) + ".partial");
            boolean isPosix =
                    whole.getFileSystem().supportedFileAttributeViews().contains("posix");
            FileAttribute<?>[] attributes = isPosix
                    ? new FileAttribute<?>[] {
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                    }
                    : new FileAttribute<?>[0];
            try (FileChannel channel = FileChannel.open(
                    partial,
                    Set.of(
                            StandardOpenOption.CREATE,
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE,
                            LinkOption.NOFOLLOW_LINKS),
                    attributes)) {
                copy(partial, channel);
            }
            Files.move(partial, whole);
            if (isPosix) {
                // The stream may be removed next.
                try (FileChannel directory = FileChannel.open(whole.getParent())) {
                    directory.force(true);
                }
            }
            return messages;
        } catch (IOException | OverlappingFileLockException e) {
            throw BackupFile.failure(
                    "write",
                    file,
                    e instanceof IOException cause ? cause : new IOException("another backup is writing it"),
                    "Choose a new file, in a directory that you may write in and that has room.");
        }
    }

    /** What it has is kept if the stream has only been away. */
    private void copy(Path partial, FileChannel channel) throws IOException {
        if (channel.tryLock() == null) {
            throw new OverlappingFileLockException();
        }
        try {
            BackupFile.Place place = findPlace(partial, channel);
            var buffered = new BufferedOutputStream(
                    Channels.newOutputStream(channel.truncate(place.offset()).position(place.offset())), BUFFER_BYTES);
            var out = new BackupFile.Writer(buffered, place);
            if (place.sections() == 0) {
                out.write(Records.encode(Head.class, new Head(stream.id(), stream.config())));
            }
            var request = new UseRequest.Read(
                    stream.id(), new Start(Start.Origin.START, 0), ">", UseRequest.Read.UNTIL_CAUGHT_UP, next, true);
            try (Stream<Reply> replies = new Reading(calls, stream.config().name(), request)
                    .replies()
                    .takeUntil(reply -> reply instanceof Reply.Image image && image.isLast())
                    .toStream(Reading.REPLIES_AHEAD)) {
                for (Reply reply : (Iterable<Reply>) replies::iterator) {
                    take(reply);
                    out.write(Records.encode(Reply.class, reply));
                }
            }
            out.write(new byte[0]);
            buffered.flush();
            channel.force(true);
        } catch (WeftException e) {
            if (e.reason() != Reason.TIMEOUT && e.reason() != Reason.DISCONNECTED && e.reason() != Reason.CLOSED) {
                Files.deleteIfExists(partial);
            }
            throw e;
        }
    }

    /** Behind the last messages that an earlier try has left whole. */
    private BackupFile.Place findPlace(Path partial, FileChannel channel) throws IOException {
        var earlier = new BackupFile(partial, Channels.newInputStream(channel));
        var place = new BackupFile.Place(0, 0);
        for (byte[] section = earlier.trySection();
                section != null && section.length > 0;
                section = earlier.trySection()) {
            Reply reply = place.sections() == 0 ? null : Records.decode(Reply.class, section);
            if (reply instanceof Reply.Image) {
                break;
            } else if (reply != null) {
                take(reply);
            }
            place = earlier.place();
        }
        return place;
    }

    private void take(Reply reply) {
        if (reply instanceof Reply.Blocks blocks) {
            BlockReader.forEach(blocks.blocks(), block -> messages += block.count());
            next = blocks.next();
        } else if (reply instanceof Reply.Gap gap) {
            Reading.onGap(gap, onDamage);
            next = gap.next();
        }
    }
}
