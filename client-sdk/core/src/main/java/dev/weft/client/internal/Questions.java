package dev.weft.client.internal;

import dev.weft.client.Peer;
import dev.weft.protocol.PeerEntry;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** What a user may ask about the broker itself. Without a broker a question fails at once, and does not wait for one. */
final class Questions {
    private Questions() {}

    static Mono<List<Peer>> peers(ClientAgent agent) {
        return ask(
                agent,
                (line, sink) -> line.listPeers(entries -> agent.workers.execute(() -> {
                    if (entries == null) {
                        sink.error(Inspections.noBroker());
                    } else {
                        sink.success(entries.stream().map(Questions::peer).toList());
                    }
                })));
    }

    static Mono<String> report(ClientAgent agent) {
        return ask(agent, (line, sink) -> line.inspections.add(sink));
    }

    private static <T> Mono<T> ask(ClientAgent agent, BiConsumer<Line, MonoSink<T>> question) {
        return Mono.create(sink -> agent.begin(sink, () -> {
            Line line = agent.line();
            if (line == null) {
                agent.workers.execute(() -> sink.error(Inspections.noBroker()));
            } else {
                question.accept(line, sink);
            }
        }));
    }

    private static Peer peer(PeerEntry entry) {
        return new Peer(
                entry.name(), entry.fabric(), entry.address(), entry.why(), Duration.ofNanos(entry.roundTripNs()));
    }
}
