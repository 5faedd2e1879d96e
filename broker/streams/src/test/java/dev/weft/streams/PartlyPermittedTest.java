package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Permission;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A client may publish to some of a stream's subjects, and its messages to all of them would share batches. */
class PartlyPermittedTest extends OnOneSite {
    private static final int COUNT = 3000;

    @Override
    void prepare() {
        var publish = new Permission.Patterns(List.of("orders.>"), List.of("orders.secret"));
        site.change = settings -> settings.withPermissions(List.of(
                new Permission(List.of("*"), publish, Permission.Patterns.ALL, true, true, Permission.Streams.ALL)));
    }

    @Test
    void onlyTheForbiddenMessagesOfAMixFail() {
        List<String> outcomes = Flux.range(0, COUNT)
                .flatMapSequential(i -> streams.publish(subjectOf(i), Payload.of("m" + i))
                        .thenReturn("stored")
                        .onErrorResume(
                                WeftException.class,
                                error -> Mono.just(error.reason().name())))
                .collectList()
                .block(LIMIT);

        assertThat(outcomes)
                .isEqualTo(IntStream.range(0, COUNT)
                        .mapToObj(i -> isForbidden(i) ? "DENIED" : "stored")
                        .toList());
        assertThat(read(streams, "orders").stream().sorted())
                .isEqualTo(IntStream.range(0, COUNT)
                        .filter(i -> !isForbidden(i))
                        .mapToObj(i -> "m" + i)
                        .sorted()
                        .toList());
    }

    private static boolean isForbidden(int i) {
        return i % 7 == 3;
    }

    private static String subjectOf(int i) {
        return isForbidden(i) ? "orders.secret" : "orders." + i % 2;
    }
}
