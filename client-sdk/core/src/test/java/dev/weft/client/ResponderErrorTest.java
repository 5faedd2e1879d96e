package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a requester learns of a handler's error, and what the responder logs. */
@Timeout(60)
class ResponderErrorTest {
    private static final String SECRET = "jdbc:postgresql://db/shop?password=secret";
    private static final Logger LOG = Logger.getLogger(Responder.class.getName());

    @AutoClose
    private static final LocalBroker LOCAL = new LocalBroker();

    @AutoClose
    private final Weft responder = LOCAL.connect();

    @AutoClose
    private final Weft requester = LOCAL.connect();

    private final List<LogRecord> logged = new CopyOnWriteArrayList<>();

    @BeforeEach
    void keepLog() {
        LOG.setFilter(entry -> !logged.add(entry));
    }

    @AfterEach
    void releaseLog() {
        LOG.setFilter(null);
    }

    @Test
    void errorThatIsNotMeantForTheRequesterIsLoggedUnderTheIdThatItGets() {
        var wrapped = new IllegalStateException(SECRET, new ReplyException(SECRET));
        var fatal = new NoClassDefFoundError(SECRET);
        var checked = new IOException(SECRET);
        var own = new WeftException(WeftException.Reason.DENIED, SECRET);

        assertHidden("wrapped", wrapped, request -> {
            throw wrapped;
        });
        assertHidden("fatal", fatal, request -> {
            throw fatal;
        });
        assertHidden("checked", checked, request -> Mono.fromFuture(CompletableFuture.failedFuture(checked)));
        assertHidden("own", own, request -> Flux.error(own));
    }

    @Test
    void replyExceptionCrossesWithoutItsCauseAndIsNotLogged() {
        var meant = new ReplyException("Sold out.", new IOException(SECRET));

        assertThat(failures("meant", request -> Mono.error(meant)))
                .containsOnly("The responder to 'meant' failed: Sold out.");
        assertThat(logged).isEmpty();
    }

    @Test
    void replyThatIsTooLargeIsExplainedInTheLog() {
        assertThat(failures("huge", request -> Mono.just(Payload.of(new byte[LocalBroker.MAX_MESSAGE + 1]))))
                .allMatch(text -> text.contains("error id"));
        assertThat(logged)
                .hasSize(2)
                .allSatisfy(entry -> assertThat(entry.getThrown()).hasMessageContaining("max-message"));
    }

    @Test
    void closingInTheMiddleOfAStreamOfRepliesLogsNothing() {
        responder
                .serve("open", request -> Flux.just(Payload.of("first")).concatWith(Mono.never()))
                .active()
                .block();
        var begun = new CompletableFuture<Message>();
        CompletableFuture<Void> ended = requester
                .requestStream("open", Payload.of(""))
                .doOnNext(begun::complete)
                .then()
                .onErrorComplete()
                .toFuture();
        begun.join();

        responder.close();
        ended.join();

        assertThat(logged).isEmpty();
    }

    private void assertHidden(String subject, Throwable error, Function<Message, Publisher<Payload>> handler) {
        logged.clear();
        List<String> told = failures(subject, handler);

        assertThat(logged).hasSameSizeAs(told);
        assertThat(told).doesNotHaveDuplicates();
        for (int i = 0; i < told.size(); i++) {
            String id = logged.get(i).getMessage().replaceAll(".*'" + subject + "'.*(error id [0-9a-f]{12}).*", "$1");
            assertThat(told.get(i))
                    .isEqualTo("The responder to '%s' failed: Its log has the cause, under the %s.", subject, id);
            assertThat(logged.get(i).getThrown()).isSameAs(error);
        }
    }

    /** Of a request for one reply, and of one for a stream. */
    private List<String> failures(String subject, Function<Message, Publisher<Payload>> handler) {
        responder.serve(subject, handler).active().block();
        return Flux.just(
                        requester.request(subject, Payload.of("")).then(),
                        requester.requestStream(subject, Payload.of("")).then())
                .toStream()
                .map(call -> catchThrowableOfType(WeftException.class, call::block))
                .map(WeftException::getMessage)
                .toList();
    }
}
