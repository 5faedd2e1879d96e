package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.Streams;
import java.util.List;
import java.util.stream.IntStream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** Messages as the tests write and read them. */
final class Texts {
    private Texts() {}

    static List<String> numbered(int from, int count) {
        return IntStream.range(from, from + count).mapToObj(i -> "m" + i).toList();
    }

    static List<Long> put(Streams streams, String subject, List<String> texts) {
        return streams.publishAll(subject, Flux.fromIterable(texts).map(Payload::of))
                .collectList()
                .block(LIMIT);
    }

    /** Each in a commit of its own. */
    static void putEach(Streams streams, String subject, String... texts) {
        for (String text : texts) {
            streams.publish(subject, Payload.of(text)).block(LIMIT);
        }
    }

    static void putKibibytes(Streams streams, String subject, int count) {
        streams.publishAll(subject, Flux.range(0, count).map(i -> Payload.of(new byte[1024])))
                .blockLast(LIMIT);
    }

    static List<String> read(Streams streams, String stream) {
        return read(streams, stream, Read.fromStart());
    }

    static List<String> read(Streams streams, String stream, Read options) {
        return streams.read(stream, options.untilEnd())
                .map(each -> each.message().text())
                .collectList()
                .block(LIMIT);
    }

    static void assertFails(Publisher<?> call, WeftException.Reason reason, String... words) {
        assertThatThrownBy(() -> Flux.from(call).blockLast(LIMIT))
                .isInstanceOfSatisfying(WeftException.class, error -> {
                    assertThat(error.reason()).as(error.getMessage()).isEqualTo(reason);
                    assertThat(error).hasMessageContainingAll(words);
                });
    }
}
