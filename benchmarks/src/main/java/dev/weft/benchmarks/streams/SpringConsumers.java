package dev.weft.benchmarks.streams;

import dev.weft.client.proxy.Header;
import dev.weft.spring.WeftListener;
import java.util.function.Consumer;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.Message;

/** Spring Boot applications that consume a stream with nothing tuned. */
final class SpringConsumers {
    private SpringConsumers() {}

    @EnableAutoConfiguration
    record Listener(Arrivals arrivals) {
        @WeftListener(value = "listener.*", stream = "listener", consumer = "bench")
        void onMessage(byte[] body, @Header(Messages.READ_HEADER) String tenant) {
            arrivals.accept(0, tenant, body);
        }
    }

    @EnableAutoConfiguration
    record Binding(Arrivals arrivals) {
        @Bean
        Consumer<Message<byte[]>> receive() {
            return message -> arrivals.accept(0, message.getHeaders().get(Messages.READ_HEADER), message.getPayload());
        }
    }

    static ConfigurableApplicationContext start(Load load, String url, Arrivals arrivals) {
        SpringApplicationBuilder application = load == Load.LISTENER
                ? new SpringApplicationBuilder(Listener.class)
                : new SpringApplicationBuilder(Binding.class)
                        .properties(
                                "spring.cloud.function.definition=receive",
                                "spring.cloud.stream.bindings.receive-in-0.content-type=application/octet-stream",
                                "spring.cloud.stream.bindings.receive-in-0.destination=binding.*",
                                "spring.cloud.stream.bindings.receive-in-0.group=bench");
        return application
                .bannerMode(Banner.Mode.OFF)
                .properties("weft.url=" + url, "logging.level.root=warn")
                .initializers(context -> context.getBeanFactory().registerSingleton("arrivals", arrivals))
                .run();
    }
}
