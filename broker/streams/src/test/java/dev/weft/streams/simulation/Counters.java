package dev.weft.streams.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.log.StoredMessage;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Clients that count in a bucket by compare-and-set. No get may be behind a change that was confirmed before it, and no count is lost. */
final class Counters {
    static final String STREAM = "counters";

    private final Client client;
    private final long[] confirmed = new long[2];
    private int open;

    Counters(Client client, int counts, long withinMs) {
        this.client = client;
        open = counts;
        for (int i = 0; i < counts; i++) {
            client.agenda.within(withinMs, () -> count(client.agenda.random.nextInt(confirmed.length)));
        }
    }

    boolean isIdle() {
        return open == 0;
    }

    void check() {
        open += confirmed.length;
        IntStream.range(0, confirmed.length)
                .forEach(key -> get(key, (revision, value) -> {
                    Ledger.require(
                            value == confirmed[key],
                            "A counter is at " + value + " after " + confirmed[key] + " counts");
                    open--;
                }));
    }

    private void count(int key) {
        get(key, (revision, value) -> {
            var item = new PutBatch.Item(
                    subjectOf(key).getBytes(UTF_8),
                    Slice.of(
                            Bytes.of(StoreHeaders.encode(
                                    StoreHeaders.Option.EXPECT_SUBJECT.header, revision.toString())),
                            new ByteWriter(Long.BYTES).putLong(value + 1).view()));
            Slice batch = Client.batch(client.agenda.random.nextLong() | 1, 1, 0, List.of(item));
            client.ask(StreamSubjects.PUT + subjectOf(key), () -> batch, reply -> {
                if (new ByteReader(reply.payload()).getLong() > 0) {
                    confirmed[key]++;
                    open--;
                } else {
                    client.agenda.within(100, () -> count(key));
                }
            });
        });
    }

    private void get(int key, BiConsumer<Long, Long> then) {
        long least = confirmed[key];
        client.use(STREAM, () -> new UseRequest.Get(0, 0, subjectOf(key)), reply -> {
            var found = (Reply.Blocks) reply;
            long[] value = {0};
            StoredMessage.forEach(
                    found.blocks(),
                    message -> value[0] = new ByteReader(message.body().payload()).getLong());
            Ledger.require(value[0] >= least, "A get gave " + value[0] + " after " + least + " counts");
            then.accept(found.next(), value[0]);
        });
    }

    private static String subjectOf(int key) {
        return STREAM + "." + key;
    }
}
