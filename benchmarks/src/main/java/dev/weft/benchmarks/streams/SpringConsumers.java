package dev.weft.benchmarks.streams;

import dev.weft.client.proxy.Header;
import dev.weft.spring.WeftListener;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.Message;

/**
 * A Spring Boot application that consumes a stream with nothing tuned. Like the other clients it runs on from pass to pass, since each start
 * would give the JIT compiler work that goes on into the pass. The class path has Actuator and Prometheus, so each message is observed.
 */
final class SpringConsumers implements AutoCloseable {
    private final AtomicReference<Arrivals> pass;
    private final ConfigurableApplicationContext context;

    @EnableAutoConfiguration
    record Listener(AtomicReference<Arrivals> pass) {
        @WeftListener(value = "listener.*", stream = "listener", consumer = "bench")
        void onMessage(byte[] body, @Header(Messages.READ_HEADER) String tenant) {
            pass.get().accept(0, tenant, body);
        }
    }

    @EnableAutoConfiguration
    record Binding(AtomicReference<Arrivals> pass) {
        @Bean
        Consumer<Message<byte[]>> receive() {
            return message ->
                    pass.get().accept(0, message.getHeaders().get(Messages.READ_HEADER), message.getPayload());
        }
    }

    /** Starts it, and its first pass. */
    SpringConsumers(Load load, String url, Arrivals first) {
        pass = new AtomicReference<>(first);
        SpringApplicationBuilder application = load == Load.LISTENER
                ? new SpringApplicationBuilder(Listener.class)
                : new SpringApplicationBuilder(Binding.class)
                        .properties(
                                "spring.cloud.function.definition=receive",
                                "spring.cloud.stream.bindings.receive-in-0.content-type=application/octet-stream",
                                "spring.cloud.stream.bindings.receive-in-0.destination=binding.*",
                                "spring.cloud.stream.bindings.receive-in-0.group=bench");
        context = application
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .properties("weft.url=" + url, "logging.level.root=warn")
                .initializers(starting -> starting.getBeanFactory().registerSingleton("pass", pass))
                .run();
    }

    /** For when the pass before is over. */
    void sendTo(Arrivals next) {
        pass.set(next);
    }

    @Override
    public void close() {
        context.close();
    }
}
