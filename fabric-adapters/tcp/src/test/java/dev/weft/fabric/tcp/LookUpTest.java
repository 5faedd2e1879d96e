package dev.weft.fabric.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class LookUpTest implements FabricListener {
    private final Poller poller = new Poller();
    private final List<String> told = new ArrayList<>();
    private final List<Thread> askers = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<List<InetSocketAddress>> answer = new CompletableFuture<>();
    private final LookUp lookUp = new LookUp(this::ask, this, poller);

    @AfterEach
    void closePoller() {
        poller.close();
    }

    @Test
    void severalAddressesAreToldAfterEachIntervalAndALoneOneIsNot() {
        answerAt(0, "127.0.0.1");
        assertThat(told).isEmpty();
        assertThat(lookUp.poll(LookUp.INTERVAL_NS - 1)).isZero();
        assertThat(lookUp.idleLimitNs(1)).isEqualTo(LookUp.INTERVAL_NS - 1);

        answerAt(LookUp.INTERVAL_NS, "127.0.0.1", "::1");

        assertThat(told).containsExactly("tcp://127.0.0.1:7400", "tcp://[0:0:0:0:0:0:0:1]:7400");
        assertThat(askers).hasSize(2).doesNotContain(Thread.currentThread());
    }

    @Test
    void aSlowNameServiceIsAskedOnceAndAwaitedAtTheClose() {
        assertThat(lookUp.poll(0)).isPositive();
        assertThat(lookUp.poll(10 * LookUp.INTERVAL_NS)).isZero();
        CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(() -> answer.complete(List.of()));

        lookUp.close(System.nanoTime() + TimeUnit.SECONDS.toNanos(30));

        assertThat(askers).hasSize(1).noneMatch(Thread::isAlive);
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.1, true", "[::1], true", "localhost, false", "10.brokers, false"})
    void literalsAreToldFromNames(String host, boolean literal) {
        assertThat(new Endpoint(host, 1).isLiteral()).isEqualTo(literal);
    }

    @Override
    public LinkHandler onAccept() {
        throw new AssertionError("nothing listens");
    }

    @Override
    public void onDiscovered(FabricUrl url) {
        told.add(url.toString());
    }

    private List<InetSocketAddress> ask() {
        askers.add(Thread.currentThread());
        return answer.join();
    }

    private void answerAt(long nowNs, String... literals) {
        answer = CompletableFuture.completedFuture(Stream.of(literals)
                .map(host -> new InetSocketAddress(host, 7400))
                .toList());
        assertThat(lookUp.poll(nowNs)).isPositive();
        while (lookUp.poll(nowNs) == 0) {
            poller.sleep(Long.MAX_VALUE);
        }
    }
}
