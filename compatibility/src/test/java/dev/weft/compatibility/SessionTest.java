package dev.weft.compatibility;

import static dev.weft.compatibility.Site.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Messages;
import dev.weft.client.Overflow;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** All that the SDK and a broker said to each other over TCP. Today's broker must give that client the same answers. */
class SessionTest {
    static final String FIXTURE = "session.gz";

    @TempDir
    Path scratch;

    static void make(Path scratch, Path fixture) throws Exception {
        try (Site site = start(scratch);
                var recorder = new Recorder(site.url())) {
            try (Weft weft =
                    Weft.connect(WeftOptions.defaults().withUrls(recorder.url()).withName("recorded"))) {
                converse(weft);
            }
            Fixtures.compress(recorder.recording(), fixture);
        }
    }

    static List<Path> fixtures() throws IOException {
        return Fixtures.all(FIXTURE);
    }

    /** Each of the client's frames waits for the answers that came before it in the recording. */
    @ParameterizedTest
    @MethodSource("fixtures")
    void theRecordedClientGetsTheSameAnswers(Path fixture) throws IOException {
        var then = new Answers();
        var now = new Answers();
        try (Site site = start(scratch);
                Socket socket = Recorder.connect(site.url())) {
            long received = 0;
            for (Frame recorded : Recorder.framesOf(Fixtures.expand(fixture))) {
                if (!recorded.isFromClient()) {
                    then.add(recorded);
                    continue;
                }
                for (long endNs = System.nanoTime() + LIMIT.toNanos(); !now.hasCaughtUpWith(then); ) {
                    Frame frame = System.nanoTime() - endNs < 0 ? Frame.read(false, socket.getInputStream()) : null;
                    assertThat(frame)
                            .as("more than %s. Refusal: %s", now.told, now.refusal)
                            .isNotNull();
                    received = Math.max(received, frame.sequence());
                    now.add(frame);
                }
                recorded.acknowledging(received).write(socket.getOutputStream());
            }
            assertThat(now.told).isEqualTo(then.told).containsKey("large");
            assertThat(site.weft.streams().info(Orders.NAME).block(LIMIT).messages())
                    .isOne();
        }
    }

    private static Site start(Path scratch) {
        Site site = Site.in(scratch);
        site.weft.streams().add(Orders.SPEC).block(LIMIT);
        return site;
    }

    private static void converse(Weft weft) {
        exchange(weft, Subscribe.defaults(), Payload.of("plain"), Payload.of("").withHeader("colour", "grün"));
        exchange(weft, Subscribe.defaults(), Payload.of("0123456789".repeat(4_000)));
        exchange(weft, Subscribe.defaults().overflow(Overflow.DROP_OLDEST), Payload.of("droppable"));
        exchange(weft, Subscribe.group("workers"), Payload.of("job"));
        exchange(weft, Subscribe.group("workers").byKey(), Payload.of("keyed").withKey("7"));
        weft.serve("greet", request -> Mono.just(Payload.of("hello " + request.text())))
                .active()
                .block(LIMIT);
        weft.serve("count", _ -> Flux.just("1", "2", "3").map(Payload::of))
                .active()
                .block(LIMIT);
        weft.request("greet", Payload.of("you")).block(LIMIT);
        weft.requestStream("count", Payload.of("")).blockLast(LIMIT);
        weft.request("nobody", Payload.of(""))
                .onErrorComplete(WeftException.class)
                .block(LIMIT);
        weft.streams().publish("orders.eu", Payload.of("durable")).block(LIMIT);
        weft.peers().block(LIMIT);
    }

    private static void exchange(Weft weft, Subscribe options, Payload... payloads) {
        Messages messages = weft.subscribe("news.*", options.limit(payloads.length));
        var all = messages.collectList().toFuture();
        messages.active().block(LIMIT);
        weft.publishAll("news.eu", Flux.just(payloads)).block(LIMIT);
        assertThat(all).succeedsWithin(LIMIT);
        weft.flush().block(LIMIT);
    }
}
