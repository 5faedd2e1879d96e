package dev.weft.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.fabric.Platform;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class EmbeddedBrokerTest {
    @Test
    void closesItsClientsAndLeavesNoThreadOrFile() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        EmbeddedBroker broker = EmbeddedBroker.start();
        try (broker) {
            broker.connect().subscribe("other").subscribe();
            Weft weft = broker.connect();
            Exchange.assertDelivers(broker.connect(), weft);
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .as("all but the shared timer of Reactor")
                .allMatch(thread -> thread.getName().startsWith("parallel-"));
        Exchange.assertGone(broker.url());
        assertThatThrownBy(broker::connect).hasMessageContaining("is closed");
        broker.close();
    }

    @Test
    void aClientOfItsOwnSurvivesARestart() {
        EmbeddedBroker first = EmbeddedBroker.start();
        try (first;
                Weft weft = Weft.connect(first.url())) {
            weft.serve("echo", request -> Mono.just(Payload.of(request.text())))
                    .active()
                    .block(Exchange.PATIENCE);
            first.close();
            try (EmbeddedBroker second = EmbeddedBroker.startAt(first.url())) {
                Mono<Message> reply = second.connect().request("echo", "again".getBytes(UTF_8));
                assertThat(reply.retry().map(Message::text).block(Exchange.PATIENCE))
                        .isEqualTo("again");
            }
        }
        Exchange.assertGone(first.url());
    }

    @Test
    void aFailedStartLeavesNoDirectory() {
        var seen = new ArrayList<String>();
        assertThatThrownBy(() -> EmbeddedBroker.start(settings -> {
                    seen.addAll(directories());
                    return settings.withMemoryBudget(Long.MAX_VALUE);
                }))
                .hasMessageContaining("memory-budget");
        try (Place place = Place.ofItsOwn()) {
            assertThat(directories().containsAll(seen)).isEqualTo(place.directory() == null);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp://0.0.0.0:0", "tcp://[::]:0", "omx://nosuch0", "ipc:///a,ipc:///b"})
    void refusesAllButOneUrlOnThisHost(String url) {
        assertThatThrownBy(() -> Place.at(url)).hasMessageContaining("one URL on this host");
    }

    private static List<String> directories() {
        String[] names = new File(Platform.SHARED_MEMORY).list((parent, name) -> name.startsWith("weft-embedded-"));
        return names == null ? List.of() : List.of(names);
    }
}
