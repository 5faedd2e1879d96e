package dev.weft.server.status;

import static java.util.stream.Collectors.joining;

import dev.weft.server.NamedBroker;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Serves the page at {@code /}, and what it shows at {@code /status.json}. */
public final class StatusPage {
    /** A report stops the broker's thread while it is made, so all who ask within this time share one. */
    private static final Duration FRESH = Duration.ofMillis(250);

    private static final MediaType HTML = MediaType.valueOf("text/html;charset=UTF-8");
    private static final MediaType TEXT = MediaType.valueOf("text/plain;charset=UTF-8");

    private final Page page = Page.assemble();
    private final SequencedMap<String, Mono<String>> reports = new LinkedHashMap<>();

    private StatusPage(List<NamedBroker> brokers) {
        String names = brokers.stream().map(NamedBroker::partition).collect(joining("\",\"", "[\"", "\"]"));
        brokers.forEach(named -> reports.put(
                named.partition(),
                Mono.fromSupplier(() -> "{\"partitions\":" + names + ",\"report\":"
                                + named.broker().report().toJson() + "}")
                        // The server's one thread must stay free for the probes of health.
                        .subscribeOn(Schedulers.boundedElastic())
                        .cache(FRESH)));
    }

    /** The routes for these brokers, of which the main one is first. The names of partitions need no escaping. */
    public static RouterFunction<ServerResponse> routes(List<NamedBroker> brokers) {
        var status = new StatusPage(brokers);
        return RouterFunctions.route(RequestPredicates.path("/"), _ -> status.page())
                .andRoute(RequestPredicates.path("/status.json"), status::report)
                .filter((request, next) -> request.method().equals(HttpMethod.GET)
                        ? next.handle(request)
                        : status.answer(HttpStatus.METHOD_NOT_ALLOWED, TEXT)
                                .allow(HttpMethod.GET)
                                .bodyValue("The status page is read-only. Use GET.\n"));
    }

    private Mono<ServerResponse> page() {
        return answer(HttpStatus.OK, HTML).bodyValue(page.html());
    }

    private Mono<ServerResponse> report(ServerRequest request) {
        Mono<String> report = reports.get(
                request.queryParam("partition").orElse(reports.firstEntry().getKey()));
        return report == null
                ? answer(HttpStatus.NOT_FOUND, TEXT)
                        .bodyValue("There is no such partition. Choose from: " + String.join(", ", reports.keySet())
                                + ".\n")
                : report.flatMap(json ->
                        answer(HttpStatus.OK, MediaType.APPLICATION_JSON).bodyValue(json));
    }

    private ServerResponse.BodyBuilder answer(HttpStatus status, MediaType type) {
        return ServerResponse.status(status)
                .contentType(type)
                .cacheControl(CacheControl.noStore())
                .header("Content-Security-Policy", page.policy())
                .header("X-Content-Type-Options", "nosniff")
                .header("Cross-Origin-Resource-Policy", "same-origin");
    }
}
