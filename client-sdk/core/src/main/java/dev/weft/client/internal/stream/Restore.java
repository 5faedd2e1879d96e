package dev.weft.client.internal.stream;

import dev.weft.client.WeftException;
import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.client.stream.StreamSpec;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamSubjects;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes a stream from its backup. Its methods block. */
final class Restore {
    /** Two of these fit the smallest max-message that a store allows. */
    private static final int BYTES_AT_ONCE = 448 * 1024;

    private final Calls calls;
    private final String name;
    private final long streamId;
    private final ByteWriter blocks = new ByteWriter(0);

    private Restore(Calls calls, String name, long streamId) {
        this.calls = calls;
        this.name = name;
        this.streamId = streamId;
    }

    /** Returns the stream's name. */
    static String run(Calls calls, Path file, UnaryOperator<StreamSpec> change) {
        try {
            try (InputStream in = Files.newInputStream(file)) {
                for (var backup = new BackupFile(file, in); backup.nextSection().length > 0; ) {
                    // Only checks, so that a damaged file makes no stream.
                }
            }
            try (InputStream in = Files.newInputStream(file)) {
                var backup = new BackupFile(file, in);
                byte[] head = backup.nextSection();
                StreamConfig saved = backup.version() == 1
                        ? specOfVersion1(head).config()
                        : Records.decode(BackupWriter.Head.class, head).config();
                StreamSpec spec = change.apply(StreamSpec.from(saved));
                long id = calls.order(
                                spec.name(),
                                new MeshRequest.Add(spec.config().withRules(saved.rules()), true),
                                Reply.Done.class)
                        .blockOptional()
                        .orElseThrow()
                        .value();
                new Restore(calls, spec.name(), id).load(head, backup);
                return spec.name();
            }
        } catch (IOException e) {
            throw BackupFile.failure("read", file, e, "Give a file that a backup has written.");
        }
    }

    /** In version 1 the sections are bare blocks, and the head, which the store reads, stands for the image. */
    private void load(byte[] head, BackupFile backup) throws IOException {
        try {
            var image = new ByteWriter(0);
            for (byte[] section = backup.nextSection(); section.length > 0; section = backup.nextSection()) {
                Reply reply = backup.version() == 1
                        ? new Reply.Blocks(0, Bytes.of(section))
                        : Records.decode(Reply.class, section);
                if (reply instanceof Reply.Blocks some
                        && blocks.put(some.blocks()).length() >= BYTES_AT_ONCE) {
                    sendBlocks();
                } else if (reply instanceof Reply.Image piece) {
                    image.truncate(piece.offset());
                    image.put(piece.piece());
                }
            }
            sendBlocks();
            if (backup.version() == 1) {
                image.putByte(1).put(head);
            }
            for (int at = 0; at < image.length(); at += BYTES_AT_ONCE) {
                calls.manage(
                                name,
                                new ManageRequest.LoadImage(
                                        streamId,
                                        new Reply.Image(
                                                at,
                                                image.length(),
                                                new Bytes(
                                                        image.array(),
                                                        at,
                                                        Math.min(BYTES_AT_ONCE, image.length() - at)))))
                        .block();
            }
        } catch (WeftException e) {
            throw new WeftException(
                    e.reason(),
                    e.getMessage() + " The restore is unfinished: remove the stream, and restore it again.",
                    e);
        }
    }

    /** None is sent again, since the piece of a large message would count twice. */
    private void sendBlocks() {
        for (Bytes part :
                blocks.length() == 0 ? List.<Bytes>of() : BlockReader.split(blocks.view(), 2 * BYTES_AT_ONCE)) {
            calls.once(
                            StreamSubjects.MANAGE + name,
                            Calls.payloadOf(ManageRequest.class, new ManageRequest.Load(streamId, part)))
                    .block();
        }
        blocks.truncate(0);
    }

    private static StreamSpec specOfVersion1(byte[] head) {
        Map<String, String> fields = HeaderCodec.decode(head);
        UnaryOperator<String> text = field -> fields.getOrDefault(field, "");
        return new StreamSpec(
                text.apply("name"),
                Stream.of(text.apply("subjects").split(" "))
                        .filter(pattern -> !pattern.isEmpty())
                        .toList(),
                Duration.ofMillis(Long.parseLong(text.apply("maxAgeMs"))),
                Long.parseLong(text.apply("maxBytes")),
                Integer.parseInt(text.apply("replicas")),
                Boolean.parseBoolean(text.apply("sync")));
    }
}
