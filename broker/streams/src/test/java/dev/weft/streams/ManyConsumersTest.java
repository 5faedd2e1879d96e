package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.putEach;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.stream.Consume;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

@Tag("extended")
class ManyConsumersTest extends OnOneSite {
    private static final int COUNT = 10_000;

    @Test
    void tenThousandConsumersKeepTheirPositionsThroughARestart() {
        putEach(streams, "orders.eu", "first");
        Long handled = Flux.range(0, COUNT)
                .flatMap(i -> streams.consume("orders", Consume.named("c" + i))
                        .concatMap(delivery -> delivery.ack().thenReturn(i))
                        .next())
                .count()
                .block(LIMIT);
        putEach(streams, "orders.eu", "second");
        restart();

        assertThat(handled).isEqualTo(COUNT);
        assertThat(info().consumers()).hasSize(COUNT).allMatch(each -> each.position() == 2 && each.lag() == 1);
    }
}
