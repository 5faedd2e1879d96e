package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.common.KeyValue;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@Timeout(60)
class TracingTest {
    private final InMemorySpanExporter exported = InMemorySpanExporter.create();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final ObservationRegistry observations = ObservationRegistry.create();

    @AutoClose
    private final LocalBroker local = new LocalBroker();

    private Weft weft;

    @BeforeEach
    void connect() {
        var otel = SdkTracerProvider.builder()
                .addSpanProcessor(SimpleSpanProcessor.create(exported))
                .build()
                .get("test");
        var tracer = new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
        var propagator = new OtelPropagator(ContextPropagators.create(W3CTraceContextPropagator.getInstance()), otel);
        observations
                .observationConfig()
                .observationHandler(new DefaultMeterObservationHandler(meters))
                .observationHandler(new ObservationHandler.FirstMatchingCompositeObservationHandler(
                        new PropagatingSenderTracingObservationHandler<>(tracer, propagator),
                        new PropagatingReceiverTracingObservationHandler<>(tracer, propagator),
                        new DefaultTracingObservationHandler(tracer)));
        weft = Weft.connect(WeftOptions.defaults().withUrls(local.url("ipc")).withObservations(observations));
    }

    @AfterEach
    void close() {
        weft.close();
    }

    @Test
    void aTraceFollowsScopesHeadersAndReactorContexts() {
        Messages events = weft.subscribe("events.*", Subscribe.group("audit"));
        var traceparent = events.concatMap(
                        event -> events.process(
                                event, same -> Mono.just(same.headers().get("traceparent"))),
                        0)
                .next()
                .toFuture();
        weft.serve(
                        "price.*",
                        request -> Mono.just(Payload.of(request.payload()))
                                .publishOn(Schedulers.parallel())
                                .delayUntil(reply -> weft.publish("events.priced", new byte[0])))
                .active()
                .then(events.active())
                .block();

        Observation.createNotStarted("root", observations)
                .observe(() -> weft.request("price.tea", new byte[3]).block());

        await().until(() -> exported.getFinishedSpanItems().size() == 5);
        List<SpanData> chain = Stream.of(
                        "root", "request price.tea", "process price.*", "publish events.priced", "process events.*")
                .map(this::span)
                .toList();
        for (int i = 1; i < chain.size(); i++) {
            assertThat(chain.get(i).getParentSpanId())
                    .as(chain.get(i).getName())
                    .isEqualTo(chain.get(i - 1).getSpanId());
        }
        assertThat(chain)
                .map(SpanData::getKind)
                .containsExactly(
                        SpanKind.INTERNAL, SpanKind.CLIENT, SpanKind.SERVER, SpanKind.PRODUCER, SpanKind.CONSUMER);
        assertThat(traceparent.join())
                .startsWith(
                        "00-" + chain.get(0).getTraceId() + "-" + chain.get(3).getSpanId());
        assertThat(attribute(chain.get(4), "messaging.system")).isEqualTo("weft");
        assertThat(attribute(chain.get(4), "messaging.destination.name")).isEqualTo("events.priced");
        assertThat(attribute(chain.get(4), "messaging.consumer.group.name")).isEqualTo("audit");
        assertThat(meters.getMeters())
                .flatMap(meter -> meter.getId().getTags())
                .map(tag -> tag.getValue())
                .contains("price.*")
                .doesNotContain("price.tea", "events.priced");
    }

    @Test
    void aFailureMarksBothSpans() {
        weft.serve("fail", request -> {
                    throw new ReplyException("no stock", new IllegalStateException());
                })
                .active()
                .block();

        assertThatThrownBy(() -> weft.request("fail", new byte[0]).block()).hasMessageContaining("no stock");

        assertThat(exported.getFinishedSpanItems())
                .hasSize(2)
                .allMatch(span -> span.getStatus().getStatusCode() == StatusCode.ERROR);
        assertThat(attribute(span("request fail"), "error.type")).isEqualTo("RESPONDER_FAILED");
        assertThat(attribute(span("process fail"), "error.type")).isEqualTo("java.lang.IllegalStateException");
    }

    @Test
    void aStreamIsOneSpanAtEachEndThatEndsWhenItIsCancelled() {
        weft.serve("count", request -> Flux.range(0, Integer.MAX_VALUE).map(n -> Payload.of(n.toString())))
                .active()
                .block();

        assertThat(weft.requestStream("count", new byte[0])
                        .take(3)
                        .map(Message::text)
                        .collectList()
                        .block())
                .containsExactly("0", "1", "2");

        await().until(() -> exported.getFinishedSpanItems().size() == 2);
        assertThat(span("process count").getParentSpanId())
                .isEqualTo(span("request count").getSpanId());
    }

    @Test
    void blockingWorkIsInItsSpanWhichItsFailureMarks() {
        Messages events = weft.subscribe("events.*");
        var failure = new IOException("no disk");

        assertThatThrownBy(() -> events.processNow(new Message("events.one", new byte[0]), () -> {
                    Observation.createNotStarted("inner", observations).observe(() -> {});
                    throw failure;
                }))
                .isSameAs(failure);

        SpanData outer = span("process events.*");
        assertThat(span("inner").getParentSpanId()).isEqualTo(outer.getSpanId());
        assertThat(outer.getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
        assertThat(attribute(outer, "error.type")).isEqualTo("java.io.IOException");
        assertThat(observations.getCurrentObservation()).isNull();
    }

    @Test
    void aFilterChangesTheTagsOfOneMessageAndNoOther() {
        observations
                .observationConfig()
                .observationFilter(context -> "events.odd"
                                .equals(context.getHighCardinalityKeyValue("messaging.destination.name")
                                        .getValue())
                        ? context.removeLowCardinalityKeyValues("messaging.consumer.group.name")
                                .addLowCardinalityKeyValue(KeyValue.of("messaging.system", "bus"))
                        : context);
        Messages events = weft.subscribe("events.*", Subscribe.group("audit"));

        events.processNow(new Message("events.odd", new byte[0]), () -> {});
        events.processNow(new Message("events.even", new byte[0]), () -> {});

        assertThat(meters.get("messaging.process.duration").timers())
                .map(timer -> timer.getId().getTag("messaging.system") + " "
                        + timer.getId().getTag("messaging.consumer.group.name"))
                .containsExactlyInAnyOrder("bus null", "weft audit");
    }

    private SpanData span(String name) {
        return exported.getFinishedSpanItems().stream()
                .filter(span -> span.getName().equals(name))
                .findAny()
                .orElseThrow(() -> new AssertionError(name + " is not in " + exported.getFinishedSpanItems()));
    }

    private static String attribute(SpanData span, String key) {
        return span.getAttributes().get(AttributeKey.stringKey(key));
    }
}
