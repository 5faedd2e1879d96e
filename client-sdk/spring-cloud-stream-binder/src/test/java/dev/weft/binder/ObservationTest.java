package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.stream.StreamSpec;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.springframework.core.NestedExceptionUtils;

class ObservationTest extends WithBroker {
    @Test
    void eachAttemptIsObservedWithItsFailure() throws InterruptedException {
        var ended = new LinkedBlockingQueue<String>();
        var registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public void onStop(Observation.Context context) {
                Throwable error = context.getError();
                ended.add(context.getContextualName() + ": "
                        + (error == null
                                ? "done"
                                : NestedExceptionUtils.getMostSpecificCause(error)
                                        .getMessage()));
            }

            @Override
            public boolean supportsContext(Observation.Context context) {
                return context instanceof ReceiverContext;
            }
        });
        streams.add(StreamSpec.of("tasks", "tasks")).block();
        publish("tasks", "good", "bad");

        try (var application = Shop.builder(broker.url(), "fussy", """
                .bindings.fussy-in-0.destination=tasks
                .bindings.fussy-in-0.group=g
                .bindings.fussy-in-0.consumer.max-attempts=2
                .bindings.fussy-in-0.consumer.back-off-initial-interval=1
                """)
                .initializers(context -> context.getBeanFactory().registerSingleton("observations", registry))
                .run()) {
            assertThat(next(3, ended))
                    .containsExactly("process tasks: done", "process tasks: bad", "process tasks: bad");
            assertThat(application.getBean(Shop.class).seen).containsExactly("good", "bad", "bad");
        }
    }
}
