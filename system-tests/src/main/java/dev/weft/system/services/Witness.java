package dev.weft.system.services;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * A connection whose roles outlive every fault and judge nothing. They send {@link Token}s and note what they see, and the
 * soak's checker compares the notes of all processes.
 */
final class Witness {
    private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(2);
    private static final Pattern LANES = Pattern.compile("\"lanes\":(\\d+)");

    final String name;
    final Weft weft;
    final Service service;
    final Sources sources;

    Witness(Service service, Sources sources, String name, String urls) {
        this.service = service;
        this.sources = sources;
        this.name = name;
        weft = Weft.connect(WeftOptions.defaults()
                .withName(name)
                .withUrls(urls)
                .withWaitForBroker(true)
                .withPublishTimeout(Duration.ofMinutes(10))
                .withRequestTimeout(Duration.ofSeconds(40)));
        weft.events()
                .subscribe(
                        event -> note("connection", name, event.type(), event.broker(), event.url(), event.detail()),
                        service::fail);
    }

    /** Returns false if it has no such role. */
    boolean play(String role, String subject, String[] words) {
        switch (role) {
            case "feed" -> new Feed(this, subject, words[2], Integer.parseInt(words[3])).publish(words[4]);
            case "listen" -> new Listener(this, subject, words[2]).start();
            case "share" -> share(subject, words[2].equals("keyed"));
            case "call" -> Calls.call(this, subject, words[2]);
            case "answer" -> Calls.answer(this, subject);
            case "keep" -> Chores.keep(this, subject, Integer.parseInt(words[2]), Integer.parseInt(words[3]));
            case "assign" -> Chores.assign(this, subject, words[2]);
            case "tackle" -> Chores.tackle(this, subject, words[2]);
            case "oversee" -> Chores.oversee(this, subject, words[2]);
            case "survey" -> survey(subject);
            default -> {
                return false;
            }
        }
        return true;
    }

    void note(@Nullable Object... words) {
        service.note(Stream.of(words).map(String::valueOf).collect(Collectors.joining(" ")));
    }

    /** Runs a role again whenever it ends, until the process stops. It notes each error that the SDK gave it, but for the close. */
    void persist(String role, Supplier<Mono<?>> once) {
        Mono.defer(once)
                .then()
                .onErrorResume(WeftException.class, error -> {
                    if (error.reason() != WeftException.Reason.CLOSED || !sources.isStopping()) {
                        note("failed", role, error.reason(), error.getMessage());
                    }
                    return Mono.empty();
                })
                .then(Mono.delay(Duration.ofMillis(100)))
                .repeat(() -> !sources.isStopping())
                .subscribe(null, service::fail);
    }

    private void share(String subject, boolean keyed) {
        String member = name + "/" + subject + "/member";
        Subscribe group = Subscribe.group("workers").onGap(gap -> note("gap", member, gap.getMessage()));
        persist("member", () -> {
            Messages jobs = weft.subscribe(subject, keyed ? group.byKey() : group);
            return jobs.active()
                    .doOnSuccess(nothing -> note("joined", member))
                    .thenMany(jobs)
                    .map(Token::of)
                    .doOnNext(token -> note("job", token, member, keyed ? Feed.keyOf(token) : "-"))
                    .then();
        });
    }

    /** Notes the fabric to each peer of its broker, and how many lanes that has. */
    private void survey(String host) {
        persist(
                "survey",
                () -> weft.peers()
                        .flatMapIterable(peers -> peers)
                        .map(peer -> peer.name() + "=" + peer.fabric())
                        .sort()
                        .collect(Collectors.joining(",", "[", "]"))
                        .zipWhen(peers -> weft.report().map(Witness::lanesIn))
                        .doOnNext(seen -> note("survey", host, seen.getT1(), seen.getT2()))
                        .then(Mono.delay(SURVEY_INTERVAL)));
    }

    private static String lanesIn(String report) {
        return LANES.matcher(report).results().findAny().orElseThrow().group(1);
    }
}
