package dev.weft.server.status;

import dev.weft.broker.report.Report;
import dev.weft.broker.report.ReportJson;
import dev.weft.server.NamedBroker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Serves the page at {@code /}, and what it shows at {@code /status.json}, to those who may inspect. */
public final class StatusPage {
    /** A report stops the broker's thread while it is made, so all who ask within this time share one. */
    private static final Duration FRESH = Duration.ofMillis(250);

    private static final MediaType HTML = MediaType.valueOf("text/html;charset=UTF-8");
    private static final MediaType TEXT = MediaType.valueOf("text/plain;charset=UTF-8");

    private final Page page = Page.assemble();
    private final Map<String, Mono<Report>> reports = new HashMap<>();

    private StatusPage(List<NamedBroker> brokers) {
        brokers.forEach(named -> reports.put(
                named.partition(),
                Mono.fromSupplier(() -> named.broker().report())
                        // The server's one thread must stay free for the probes of health.
                        .subscribeOn(Schedulers.boundedElastic())
                        .cache(FRESH)));
    }

    /** The routes for these brokers. {@code inspected} gives the partitions that a caller may see, of which the first is shown. */
    public static RouterFunction<ServerResponse> routes(
            List<NamedBroker> brokers, Function<ServerHttpRequest, List<String>> inspected) {
        var status = new StatusPage(brokers);
        return RouterFunctions.route(
                RequestPredicates.path("/").or(RequestPredicates.path("/status.json")),
                request ->
                        status.serve(request, inspected.apply(request.exchange().getRequest())));
    }

    private Mono<ServerResponse> serve(ServerRequest request, List<String> partitions) {
        if (!request.method().equals(HttpMethod.GET)) {
            return answer(HttpStatus.METHOD_NOT_ALLOWED, TEXT)
                    .allow(HttpMethod.GET)
                    .bodyValue("The status page is read-only. Use GET.\n");
        }
        if (partitions.isEmpty()) {
            return answer(HttpStatus.FORBIDDEN, TEXT)
                    .bodyValue("The status page names clients and subjects. Open it as localhost on the broker's host,"
                            + " or over https with a certificate that may inspect.\n");
        }
        return request.path().equals("/")
                ? answer(HttpStatus.OK, HTML).bodyValue(page.html())
                : report(request.queryParam("partition").orElse(partitions.getFirst()), partitions);
    }

    private Mono<ServerResponse> report(String partition, List<String> partitions) {
        Mono<Report> report = reports.get(partition);
        if (report == null || !partitions.contains(partition)) {
            return answer(HttpStatus.NOT_FOUND, TEXT)
                    .bodyValue("There is no such partition. Choose from: " + String.join(", ", partitions) + ".\n");
        }
        return report.publishOn(Schedulers.boundedElastic())
                .flatMap(made -> answer(HttpStatus.OK, MediaType.APPLICATION_JSON)
                        .bodyValue(ReportJson.of(Map.of("partitions", partitions, "report", made))));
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
