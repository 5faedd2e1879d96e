package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.test.EmbeddedBroker;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** A broker for the class, a client outside the application, and applications whose listeners' failures are kept. */
@Timeout(60)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithBroker {
    /** The tag of the tests that are not run again on Spring Boot 3.5. */
    static final String SPRING_BOOT_4 = "spring-boot-4";

    final EmbeddedBroker broker;
    final Weft outside;
    final BlockingQueue<Failure> failures = new LinkedBlockingQueue<>();

    record Failure(String listener, Throwable error, Message message) {}

    record Order(String item, int unitCount) {}

    WithBroker() {
        this(EmbeddedBroker.start());
    }

    WithBroker(EmbeddedBroker broker) {
        this.broker = broker;
        outside = broker.connect();
    }

    @AfterAll
    void stopBroker() {
        broker.close();
    }

    ApplicationContextRunner plainApplication() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(WeftAutoConfiguration.class))
                .withPropertyValues("weft.url=" + broker.url());
    }

    ApplicationContextRunner application(Class<?>... beans) {
        failures.clear();
        return plainApplication()
                .withUserConfiguration(beans)
                .withBean(
                        WeftErrorHandler.class,
                        () -> (listener, error, message) -> failures.add(new Failure(listener, error, message)));
    }

    void publish(String subject, String... texts) {
        for (String text : texts) {
            outside.publish(subject, Payload.of(text)).block();
        }
    }

    String ask(String subject, String text) {
        return outside.request(subject, Payload.of(text)).map(Message::text).block();
    }

    static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        T item = queue.poll(20, TimeUnit.SECONDS);
        assertThat(item).as("the next item").isNotNull();
        return item;
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }
}
