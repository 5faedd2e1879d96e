package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What can be asked of a client's polling thread: to run handlers, never to sleep, and to stay on one core. */
@Timeout(60)
class PollingThreadTest {
    @AutoClose
    private final LocalBroker local = new LocalBroker();

    private final WeftOptions options = WeftOptions.defaults().withUrls(local.url("ipc"));
    private final Logger log = Logger.getLogger("dev.weft");
    private final BlockingQueue<String> warnings = new LinkedBlockingQueue<>();
    private final Handler listener = new Handler() {
        @Override
        public void publish(LogRecord entry) {
            if (entry.getLevel().equals(java.util.logging.Level.WARNING)) {
                warnings.add(entry.getMessage());
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    @BeforeEach
    void listen() {
        log.addHandler(listener);
    }

    @AfterEach
    void stopListening() {
        log.removeHandler(listener);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void requestsMoveToLanesAndRunWhereTheOptionsSay(boolean inline) {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        try (Weft server = Weft.connect(options.withInlineHandlers(inline));
                Weft client = Weft.connect(options.withInlineHandlers(inline))) {
            server.serve("echo", request -> {
                        threads.add(Thread.currentThread().getName().replaceAll("-\\d+", ""));
                        return Mono.just(Payload.of(request.payload()));
                    })
                    .active()
                    .block();

            Flux.range(0, Integer.MAX_VALUE)
                    .map(String::valueOf)
                    .flatMap(
                            text -> client.request("echo", Payload.of(text))
                                    .single()
                                    .doOnNext(reply -> assertThat(reply.text()).isEqualTo(text)),
                            8)
                    .takeUntil(reply -> local.broker.counters().lanes() == 2
                            && local.broker.counters().laneMessages() > 5000)
                    .blockLast();

            assertThat(threads).containsExactly(inline ? "weft-poller" : "weft-worker");
        }
    }

    @Test
    void anInlineHandlerThatBlocksFailsInsteadOfHanging() {
        try (Weft weft = Weft.connect(options.withInlineHandlers(true))) {
            weft.serve(
                            "outer",
                            request -> Mono.fromCallable(() -> Payload.of(weft.request("inner", new byte[0])
                                            .block()
                                            .text()))
                                    .onErrorMap(error -> new ReplyException(error.getMessage())))
                    .active()
                    .block();

            assertThatThrownBy(() -> weft.request("outer", new byte[0]).block()).hasMessageContaining("blocking");
        }
    }

    @Test
    void moreThreadsThatNeverSleepThanCoresBringAWarning() throws InterruptedException {
        int cores = Runtime.getRuntime().availableProcessors();
        var clients = new ArrayList<Weft>();
        try {
            for (int i = 0; i < cores; i++) {
                clients.add(Weft.connect(options.withProfile(Profile.LATENCY)));
                clients.get(i).peers().block();
            }
            assertThat(warnings).isEmpty();

            clients.add(Weft.connect(options.withProfile(Profile.LATENCY)));

            String expected = (cores + 1) + " threads on this host never sleep";
            assertThat(List.of(warnings.take(), warnings.take()))
                    .as("the broker's and the client's")
                    .allMatch(text -> text.contains(expected));
        } finally {
            clients.forEach(Weft::close);
        }
    }

    @Test
    void thePollingThreadIsPinned() throws IOException {
        Prerequisites.requireProgram("taskset");
        String core = allowedCores().split("[-,]", -1)[0];
        try (Weft weft = Weft.connect(options.withCore(Integer.parseInt(core)).withInlineHandlers(true))) {
            weft.serve("where", request -> Mono.fromCallable(() -> Payload.of(allowedCores())))
                    .active()
                    .block();

            assertThat(weft.request("where", new byte[0]).block().text()).isEqualTo(core);
        }
    }

    @Test
    void aCoreThatIsNotThereIsAWarning() {
        try (Weft weft = Weft.connect(options.withCore(8000))) {
            assertThat(weft.peers().block()).isEmpty();
            assertThat(warnings).singleElement().asString().contains("not pinned to core 8000");
        }
    }

    private static String allowedCores() throws IOException {
        return Files.readString(Path.of("/proc/thread-self/status"))
                .replaceAll("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
    }
}
