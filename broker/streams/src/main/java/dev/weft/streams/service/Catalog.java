package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** The streams of the whole mesh. Each store tells the others of its own once a second, so that all can say what exists but is away. */
final class Catalog {
    private static final String SUBJECT = StreamSubjects.PREFIX + "catalog";
    private static final long MEMORY_NS = TimeUnit.HOURS.toNanos(1);
    private static final long CLAIM_NS = TimeUnit.SECONDS.toNanos(3);
    private static final long YOUTH_NS = TimeUnit.SECONDS.toNanos(20);
    private static final int MAX_STORES = 1024;

    private final Context context;
    private final String store;
    private final List<Entry> claims = new ArrayList<>();
    private final Supplier<List<Entry>> own;
    private final BooleanSupplier leads;
    private final Map<String, Heard> others = new HashMap<>();
    private final long startNs = System.nanoTime();
    private final Map<Long, Entry> seenInYouth = new HashMap<>();

    /** A replicated stream is one entry, whichever stores tell of it. A claim is to one that is about to be added. */
    record Entry(long id, StreamSpec spec, String broker, boolean isClaim) {
        StreamInfo unreached() {
            String trouble = spec.replicas() > 1
                    ? "It has no leader. Bring back a majority of the storage brokers."
                    : "It cannot be reached. Start the broker " + Text.quoted(broker) + ", or mend the way to it.";
            return new StreamInfo(spec, broker, 1, 0, 0, 0, List.of(), trouble);
        }
    }

    private record Heard(String broker, List<Entry> entries, long atNs) {
        Heard withoutReplicated() {
            return new Heard(
                    broker,
                    entries.stream().filter(entry -> entry.spec.replicas() == 1).toList(),
                    atNs);
        }
    }

    Catalog(Context context, Supplier<List<Entry>> own, BooleanSupplier leads) {
        this.leads = leads;
        this.context = context;
        store = context.store().name();
        this.own = own;
    }

    Mono<Void> start() {
        var news = context.weft().subscribe(SUBJECT, Subscribe.defaults().onGap(gap -> {}));
        news.subscribe(message -> context.loop().run(() -> onNews(message)), error -> {});
        return news.active();
    }

    int claims() {
        return claims.size();
    }

    void claim(Entry claim) {
        claims.add(claim);
        tell();
    }

    void withdraw(Entry claim) {
        claims.remove(claim);
        tell();
    }

    void tell() {
        if (ageNs() < YOUTH_NS) {
            all().forEach(entry -> seenInYouth.put(entry.id, entry));
        } else {
            seenInYouth.clear();
        }
        Fields news = new Fields()
                .put("store", store)
                .put("broker", context.broker())
                .put("leads", leads.getAsBoolean())
                .putEach(
                        "streams",
                        ownEntries(),
                        (out, entry) -> out.put("id", entry.id)
                                .put("claim", entry.isClaim)
                                .putSpec(entry.spec));
        context.weft().publish(SUBJECT, news.payload()).onErrorComplete().subscribe();
        others.values().removeIf(heard -> System.nanoTime() - heard.atNs > MEMORY_NS);
    }

    /** By name. The leader knows of replicated streams better than a store that has been away. */
    List<Entry> all() {
        Map<Long, Entry> byId = new HashMap<>();
        Stream<Entry> told = others.values().stream()
                .flatMap(heard -> heard.entries.stream()
                        .filter(entry -> !entry.isClaim || System.nanoTime() - heard.atNs < CLAIM_NS))
                .filter(entry -> !leads.getAsBoolean() || entry.spec.replicas() == 1);
        Stream.concat(told, ownEntries().stream()).forEach(entry -> byId.put(entry.id, entry));
        return byId.values().stream()
                .sorted(Comparator.comparing(entry -> entry.spec.name()))
                .toList();
    }

    /** Another stream that has this one's name, or some of its subjects. */
    static Optional<Entry> rivalOf(StreamSpec spec, long id, List<Entry> all) {
        return all.stream()
                .filter(entry -> entry.id != id)
                .filter(entry -> entry.spec.name().equals(spec.name())
                        || spec.subjects().stream().anyMatch(entry.spec::overlaps))
                .min(Comparator.comparing(entry -> !entry.spec.name().equals(spec.name())));
    }

    /** The streams that a client has found no responder for. */
    static Stream<StreamSpec> namedBy(Fields question, List<Entry> all) {
        return all.stream()
                .map(Entry::spec)
                .filter(spec -> question.has("name")
                        ? spec.name().equals(question.text("name"))
                        : question.has("subject") && spec.overlaps(question.text("subject")));
    }

    /**
     * Throws unless the stream that a client has found no responder for exists. A store that has just started may not have heard of it yet,
     * which must not end the work of a client that was using streams before.
     */
    void requireExisting(Fields question, List<Entry> all) {
        boolean exists = namedBy(question, all).findAny().isPresent();
        boolean isElder = question.has("since") && TimeUnit.MILLISECONDS.toNanos(question.number("since")) > ageNs();
        if (!exists
                && isElder
                && ageNs() < YOUTH_NS
                && namedBy(question, List.copyOf(seenInYouth.values()))
                        .findAny()
                        .isEmpty()) {
            throw Loop.notNow("This store may not have heard of all streams yet.");
        }
        if (question.has("name") && !exists) {
            throw new WeftException(
                    Reason.NO_STREAM,
                    "There is no stream " + Text.quoted(question.text("name")) + ". Check the name, or add it.");
        }
        if (question.has("subject") && !exists) {
            throw new WeftException(
                    Reason.NO_STREAM,
                    "No stream captures " + Text.quoted(question.text("subject"))
                            + ". Check the subject, or add a stream for it.");
        }
    }

    private long ageNs() {
        return System.nanoTime() - startNs;
    }

    private List<Entry> ownEntries() {
        return Stream.concat(claims.stream(), own.get().stream()).toList();
    }

    private void onNews(Message message) {
        Fields news = Fields.of(message.payload());
        String teller = news.text("store");
        if (!teller.equals(store) && (others.size() < MAX_STORES || others.containsKey(teller))) {
            List<Entry> entries = news.each(
                    "streams", in -> new Entry(in.number("id"), in.spec(), news.text("broker"), in.is("claim")));
            boolean isNew = !others.containsKey(teller);
            // A broker that is back with an empty disk no longer has what it had. A namesake that lives goes on
            // telling.
            others.values()
                    .removeIf(heard ->
                            heard.broker.equals(news.text("broker")) && System.nanoTime() - heard.atNs > CLAIM_NS);
            if (news.is("leads")) {
                others.replaceAll((other, heard) -> heard.withoutReplicated());
            }
            others.put(teller, new Heard(news.text("broker"), entries, System.nanoTime()));
            if (isNew) {
                tell(); // so that a store that has just started knows of all before it adds one
            }
        }
    }
}
