package dev.weft.client.internal.connection;

import dev.weft.client.Peer;
import dev.weft.fabric.Text;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.Wire;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** What a user may ask about the broker itself. Without a broker a question fails at once, and does not wait for one. */
public final class BrokerQueries {
    private BrokerQueries() {}

    public static Mono<List<Peer>> peers(ConnectionManager manager) {
        return ask(
                manager,
                (connection, sink) -> connection.listPeers(entries -> manager.services
                        .loop()
                        .workers
                        .execute(() -> {
                            if (entries == null) {
                                sink.error(ReportQueries.noBroker());
                            } else {
                                sink.success(entries.stream()
                                        .map(BrokerQueries::peer)
                                        .toList());
                            }
                        })));
    }

    public static Mono<String> report(ConnectionManager manager) {
        return ask(manager, (connection, sink) -> connection.reports.add(sink));
    }

    public static Mono<Boolean> disconnect(ConnectionManager manager, String clientId, String reason) {
        if (!clientId.matches("\\p{XDigit}{16}")) {
            throw new IllegalArgumentException(
                    Text.quoted(clientId) + " is no client's id. Give its 16 hexadecimal digits.");
        } else if (reason.length() > Wire.MAX_DISCONNECT_REASON) {
            throw new IllegalArgumentException("The reason has " + reason.length() + " characters. Shorten it to "
                    + Wire.MAX_DISCONNECT_REASON + ".");
        }
        return ask(
                manager,
                (connection, sink) ->
                        connection.reports.disconnect(HexFormat.fromHexDigitsToLong(clientId), reason, sink));
    }

    private static <T> Mono<T> ask(ConnectionManager manager, BiConsumer<BrokerConnection, MonoSink<T>> question) {
        return Mono.create(sink -> manager.services.loop().begin(sink, () -> {
            BrokerConnection connection = manager.present();
            if (connection == null) {
                manager.services.loop().workers.execute(() -> sink.error(ReportQueries.noBroker()));
            } else {
                question.accept(connection, sink);
            }
        }));
    }

    private static Peer peer(PeerEntry entry) {
        return new Peer(
                entry.name(), entry.fabric(), entry.address(), entry.why(), Duration.ofNanos(entry.roundTripNs()));
    }
}
