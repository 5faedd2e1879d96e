package dev.weft.streams.serve;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.format1.Format1Backup;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Image;
import dev.weft.streams.state.Producers;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;

/** Fills a stream that is being restored, or is arriving from another broker: first with its messages, and then with its {@link Image}. */
public final class Importer {
    private static final int MAX_IMAGE_LENGTH = 256 << 20;

    private final ServedStream served;
    private final StoredStream stream;
    private final BlockReader reader = new BlockReader();
    private final ByteWriter image = new ByteWriter(0);

    /** The message of which only some pieces have come, or zero. */
    private long unfinished;

    public Importer(ServedStream served) {
        this.served = served;
        stream = served.stream;
    }

    /** Passes over the messages that it has. */
    public void load(Bytes blocks) throws IOException {
        served.journal.requireRoom(blocks.length(), served.shared.mesh.broker());
        var out = new BlockWriter(blocks.length());
        long[] next = {stream.next()};
        BlockReader.forEach(blocks, block -> {
            byte[] subject = block.subject();
            Subjects.verify(subject, subject.length, false);
            if (block.sequence() < 1 || block.count() < 0 || block.end() < 0 || !StreamSubjects.canCapture(subject)) {
                throw new ProtocolException("a block has a number or a subject that no stream has");
            } else if (block.continues() && block.sequence() != unfinished && block.sequence() >= next[0]) {
                throw new Refusal(Code.STORAGE, "The start of message " + block.sequence() + " is missing.");
            }
            unfinished = block.count() == 0 ? block.sequence() : 0;
            reader.read(block, (sequence, body) -> {
                if (sequence >= next[0]) {
                    out.add(sequence, subject, block.timeMs(), body);
                    next[0] = sequence + 1;
                }
            });
        });
        if (out.length() > 0) {
            served.journal.apply(
                    new Command.Append(stream.id, stream.next(), next[0], Producers.Outcome.NONE, out.finish()), false);
        }
    }

    /** After the last piece the stream has these settings. Returns whether this was the last. */
    public boolean load(Reply.Image piece, Settings opened) throws IOException {
        if (piece.offset() > image.length()
                || piece.offset() < 0
                || piece.total() > MAX_IMAGE_LENGTH
                || piece.total() < 1
                || piece.piece().length() > piece.total() - piece.offset()) {
            throw new Refusal(Code.STORAGE, "A part of the stream's state is missing.");
        }
        image.truncate(piece.offset());
        image.put(piece.piece());
        if (!piece.isLast()) {
            return false;
        }
        Image whole = image.array()[0] == Command.FORMAT
                ? Records.read(new ByteReader(new Bytes(image.array(), 1, image.length() - 1)), Image.class)
                : Format1Backup.imageOf(new Bytes(image.array(), 1, image.length() - 1), stream);
        whole.requireSound(stream.next());
        served.journal.apply(
                new Command.Adopt(
                        opened, stream.settings().phase() == Settings.Phase.RESTORING ? whole.withoutClients() : whole),
                true);
        return true;
    }
}
