package dev.weft.client.internal.stream;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.StreamSubjects;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Copies a stream to a file and back, block for block. Its methods block. */
final class Backups {
    private static final int REPLIES_AHEAD = 4;

    private final Calls calls;

    Backups(Calls calls) {
        this.calls = calls;
    }

    /** The file appears only when it is whole. Messages that retention removes meanwhile are left out; damage is a failure. */
    long write(StreamInfo info, Path file) {
        try {
            Path whole = file.toAbsolutePath();
            if (Files.exists(whole)) {
                throw new IOException("it exists");
            }
            if (!Files.isDirectory(whole.resolveSibling("."))) {
                throw new IOException("its directory is missing");
            }
            Path partial =
                    Files.createTempFile(whole.getParent(), whole.getFileName().toString(), ".partial");
            try (FileChannel channel = FileChannel.open(partial, WRITE)) {
                long messages = copy(info, new BackupFile.Writer(Channels.newOutputStream(channel)));
                channel.force(true);
                Files.move(partial, whole);
                syncName(whole);
                return messages;
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw failure(
                    "write", file, e, "Choose a new file, in a directory that you may write in and that has room.");
        }
    }

    /** Returns the stream's name. */
    String restore(Path file, UnaryOperator<StreamSpec> change) {
        try {
            try (var backup = new BackupFile(file)) {
                while (backup.nextSection().length > 0) {
                    // Only checks, so that a damaged file makes no stream.
                }
            }
            try (var backup = new BackupFile(file)) {
                Fields head = Fields.of(backup.nextSection());
                StreamSpec spec = change.apply(head.spec());
                load(spec, head, backup);
                return spec.name();
            }
        } catch (IOException e) {
            throw failure("read", file, e, "Give a file that a backup has written.");
        }
    }

    /** The stream may be removed next. Not every system can sync a directory. */
    private static void syncName(Path file) throws IOException {
        if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel directory = FileChannel.open(file.getParent())) {
                directory.force(true);
            }
        }
    }

    private long copy(StreamInfo info, BackupFile.Writer out) throws IOException {
        List<Progress> progress = info.consumers().stream()
                .map(consumer -> progressOf(info, consumer))
                .toList();
        out.write(new Fields()
                .putInfo(info)
                .putEach("progress", progress, Progress::write)
                .encode());
        long[] messages = {0};
        Fields request = Fields.op("read").putRead(Read.fromStart().untilEnd());
        try (Stream<Message> replies = calls.stream(
                        StreamSubjects.USE + info.spec().name(), request.payload())
                .toStream(REPLIES_AHEAD)) {
            for (var each = replies.iterator(); each.hasNext(); ) {
                Message reply = each.next();
                String gap = reply.headers().get(Replies.GAP);
                if (Replies.DAMAGED.equals(gap)) {
                    throw Reading.gap(reply);
                }
                if (gap == null && reply.headers().containsKey(Replies.NEXT) && reply.payload().length > 0) {
                    BlockReader.forEach(reply.payload(), 0, block -> messages[0] += block.count());
                    out.write(reply.payload());
                }
            }
        }
        out.write(new byte[0]);
        return messages[0];
    }

    /** As far as the messages go that the backup is sure to have. */
    private Progress progressOf(StreamInfo info, ConsumerInfo consumer) {
        String stream = info.spec().name();
        return calls.ask(
                        Calls.Target.stream(stream),
                        StreamSubjects.USE + stream,
                        Fields.op("consumer").put("consumer", consumer.name()).payload())
                .map(reply -> Progress.read(Fields.of(reply.payload())).before(info.lastSequence() + 1))
                .blockOptional()
                .orElseThrow();
    }

    private void load(StreamSpec spec, Fields head, BackupFile backup) throws IOException {
        StreamInfo info = head.info();
        List<Progress> progress = head.has("progress")
                ? head.each("progress", Progress::read)
                : info.consumers().stream()
                        .map(consumer -> new Progress(consumer.position(), List.of()))
                        .toList();
        String name = spec.name();
        Calls.Target target = Calls.Target.stream(name);
        calls.ask(
                        Calls.Target.ANY,
                        StreamSubjects.ADD + name,
                        new Fields().putSpec(spec).put("restoring", true).payload())
                .block();
        try {
            for (byte[] blocks = backup.nextSection(); blocks.length > 0; blocks = backup.nextSection()) {
                for (Payload part : Chunks.of(blocks, calls.weft.maxMessageBytes())) {
                    calls.once(StreamSubjects.MANAGE + name, part.withHeader(Replies.NEXT, "0"))
                            .block();
                }
            }
            for (int i = 0; i < progress.size(); i++) {
                ConsumerInfo consumer = info.consumers().get(i);
                Consume options = Consume.named(consumer.name())
                        .read(Read.fromSequence(consumer.position()).filter(consumer.filter()));
                calls.stream(
                                StreamSubjects.USE + name,
                                Progress.write(ConsumerMember.takeRequest(options, 0), progress.get(i))
                                        .payload())
                        .blockLast();
            }
            calls.ask(
                            target,
                            StreamSubjects.MANAGE + name,
                            Fields.op("open")
                                    .put("next", info.lastSequence() + 1)
                                    .payload())
                    .block();
        } catch (WeftException e) {
            throw new WeftException(
                    e.reason(),
                    e.getMessage() + " The restore is unfinished: remove the stream, and restore it again.",
                    e);
        }
    }

    private static WeftException failure(String verb, Path file, IOException cause, String remedy) {
        return new WeftException(
                Reason.STORAGE,
                "Cannot " + verb + " " + Text.quoted(file.toString()) + ": " + Text.printable(FileErrors.cause(cause))
                        + ". " + remedy,
                cause);
    }
}
