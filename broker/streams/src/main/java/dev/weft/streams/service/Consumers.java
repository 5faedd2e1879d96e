package dev.weft.streams.service;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.fabric.Text;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** One stream's named consumers. */
final class Consumers {
    private static final int MAX = 256;

    private final Context context;
    private final StoredStream stream;
    private final Journal journal;
    private final Map<String, Dealer> dealers = new TreeMap<>();

    Consumers(Context context, StoredStream stream, Journal journal) {
        this.context = context;
        this.stream = stream;
        this.journal = journal;
        stream.consumers.states().forEach((name, state) -> add(name, Ledger.decode(state, System.nanoTime())));
    }

    void onTake(Fields request, Loop.Answer answer) throws IOException {
        String name = Consume.named(request.text("consumer")).name();
        Read read = request.read();
        Dealer dealer = dealers.get(name);
        if (stream.isRestoring() && request.number("count") > 0) {
            throw Desk.restoring(stream);
        }
        if (dealer == null) {
            if (dealers.size() >= MAX) {
                throw new WeftException(Reason.LIMIT, "A stream may have " + MAX + " consumers. Remove one.");
            }
            dealer = add(name, new Ledger(read.filter(), Reader.startOf(stream, read)));
            dealer.save();
        }
        if (!dealer.ledger.filter.equals(read.filter())) {
            throw new WeftException(
                    Reason.CONFLICT,
                    "The consumer " + name + " has the filter " + Text.quoted(dealer.ledger.filter)
                            + ". Use that, choose another name, or remove the consumer.");
        }
        dealer.onTake(request, answer);
    }

    void onVerdicts(String name, byte[] verdicts, Loop.Answer answer) {
        require(name).onVerdicts(verdicts, answer);
    }

    void remove(String name) {
        require(name).close();
        dealers.remove(name);
    }

    void forEach(Consumer<Dealer> action) {
        dealers.values().forEach(action);
    }

    List<ConsumerInfo> info() {
        return dealers.entrySet().stream()
                .map(each -> each.getValue().ledger.info(each.getKey(), stream.next()))
                .toList();
    }

    private Dealer require(String name) {
        Dealer dealer = dealers.get(name);
        if (dealer == null) {
            throw new WeftException(
                    Reason.NO_STREAM,
                    "The stream " + stream.spec().name() + " has no consumer " + Text.quoted(name)
                            + ". Check the name.");
        }
        return dealer;
    }

    private Dealer add(String name, Ledger ledger) {
        var dealer = new Dealer(context, stream, journal, name, ledger);
        dealers.put(name, dealer);
        return dealer;
    }
}
