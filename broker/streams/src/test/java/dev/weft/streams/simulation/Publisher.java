package dev.weft.streams.simulation;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Publishes batches at random times, several at once, and now and then deletes a message. */
final class Publisher {
    private final Client client;
    private final Ledger ledger;
    private final long id;
    private final TreeSet<Long> open = new TreeSet<>();
    private long lastNumber;
    private int deleting;

    Publisher(Client client, Ledger ledger, int batches, long withinMs) {
        this.client = client;
        this.ledger = ledger;
        id = client.agenda.random.nextLong() | 1;
        for (int i = 0; i < batches; i++) {
            client.agenda.within(withinMs, this::publish);
        }
    }

    boolean isIdle() {
        return open.isEmpty() && deleting == 0;
    }

    private void publish() {
        List<Ledger.Sent> messages = Stream.generate(() -> ledger.write(client.agenda))
                .limit(client.agenda.random.nextInt(1, 5))
                .toList();
        long number = ++lastNumber;
        open.add(number);
        client.ask(
                StreamSubjects.PUT + Ledger.STREAM + ".0",
                () -> Client.batch(
                        id,
                        number,
                        (int) (number - open.first()),
                        messages.stream().map(each -> each.item).toList()),
                reply -> {
                    open.remove(number);
                    var results = new ByteReader(reply.payload());
                    messages.forEach(each -> ledger.onStored(each, results.getLong()));
                    if (client.agenda.oneIn(8) && !messages.get(0).isDelayed) {
                        delete(messages.get(0));
                    }
                });
    }

    private void delete(Ledger.Sent message) {
        message.mayBeDeleted = true;
        deleting++;
        client.ask(
                StreamSubjects.MANAGE + Ledger.STREAM,
                () -> Client.encode(
                        ManageRequest.class, new ManageRequest.Purge(0, ">", message.sequence, message.sequence + 1)),
                reply -> {
                    message.isDeleted = true;
                    deleting--;
                });
    }
}
