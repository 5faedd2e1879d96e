package dev.weft.benchmarks.spring;

import dev.weft.client.Message;
import dev.weft.client.proxy.Header;
import dev.weft.harness.bench.MessageSet;
import dev.weft.harness.bench.Traffic;
import dev.weft.harness.bench.WeftBus;
import dev.weft.harness.bench.Worker;
import dev.weft.spring.WeftAutoConfiguration;
import dev.weft.spring.WeftErrorHandler;
import dev.weft.spring.WeftListener;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import reactor.core.publisher.Mono;

/** Each receiver is an application context with the starter's defaults and one {@link WeftListener}. */
public final class SpringBus extends WeftBus {
    private final List<AnnotationConfigApplicationContext> applications = new ArrayList<>();
    private final String url;
    private final WeftErrorHandler errors;

    record EventListener(Handler handler) {
        @WeftListener(value = "${pattern}", broadcast = true)
        void onEvent(byte[] body, @Header(MessageSet.READ_HEADER) String tenant, Message message) {
            handler.accept(message.subject(), tenant, body);
        }
    }

    record JobListener(Handler handler) {
        @WeftListener(value = "${pattern}", group = "workers")
        void onJob(byte[] body, @Header(MessageSet.READ_HEADER) String tenant, Message message) {
            handler.accept(message.subject(), tenant, body);
        }
    }

    record CallListener(Handler handler) {
        @WeftListener(value = "${pattern}", group = "workers")
        Mono<byte[]> onCall(byte[] body, @Header(MessageSet.READ_HEADER) String tenant, Message message) {
            handler.accept(message.subject(), tenant, body);
            return Mono.just(body);
        }
    }

    private SpringBus(List<String> settings, Consumer<Throwable> onFailure) {
        super(options(settings.getFirst()), onFailure);
        url = settings.getFirst();
        errors = (_, error, _) -> onFailure.accept(error);
    }

    /** Runs a {@link Worker} with listeners. The first setting is the URL. */
    public static void main(String[] args) {
        Worker.run(SpringBus::new, args);
    }

    @Override
    public void receive(Traffic.Kind kind, String pattern, Handler handler) {
        var application = new AnnotationConfigApplicationContext();
        Map<String, Object> properties = Map.of(
                "pattern", pattern, "weft.url", url, "weft.wait-for-broker", false, "weft.reconnect-limit", "0s");
        application.getEnvironment().getPropertySources().addFirst(new MapPropertySource("benchmark", properties));
        Class<?> listener = switch (kind) {
            case EVENTS -> EventListener.class;
            case JOBS -> JobListener.class;
            case CALLS -> CallListener.class;
        };
        application.registerBean(listener, handler);
        application.registerBean(WeftErrorHandler.class, () -> errors);
        application.register(WeftAutoConfiguration.class);
        application.refresh();
        applications.add(application);
    }

    @Override
    public void close() {
        applications.forEach(AnnotationConfigApplicationContext::close);
        super.close();
    }
}
