package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonObject;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers a request about all the streams that a client may read. */
final class Listing implements StoreCalls.Listener {
    private static final int MOST_NAMES = 1024;
    private static final int MOST_STREAMS = 256;
    private static final int ASKED_AT_ONCE = 32;

    private final Request request;
    private final @Nullable String filter;
    private final Consumer<Listing> then;
    private final long sinceNs = System.nanoTime();
    private final TreeSet<String> names = new TreeSet<>();
    private final List<String> missing = new ArrayList<>();
    private int asked;

    private Listing(Request request, String filter, Consumer<Listing> then) {
        this.request = request;
        this.then = then;
        this.filter = filter.isEmpty() ? null : Json.patternOf(filter, Errors::badRequest);
    }

    static void names(Request request) {
        Fields fields = request.fields();
        int offset = fields.count("offset");
        new Listing(request, fields.text("subject"), listing -> {
                    List<String> page = listing.page(offset, MOST_NAMES);
                    listing.respond(offset, MOST_NAMES, page.isEmpty() ? null : page);
                })
                .start();
    }

    static void streams(Request request) {
        Fields fields = request.fields();
        int offset = fields.count("offset");
        var infos = new TreeMap<String, JsonObject>();
        new Listing(
                        request,
                        fields.text("subject"),
                        listing -> listing.inspect(
                                listing.page(offset, MOST_STREAMS).iterator(),
                                true,
                                state -> infos.put(state.facts().config().name(), StreamApi.infoOf(state)),
                                () -> listing.respond(offset, MOST_STREAMS, List.copyOf(infos.values()))))
                .start();
    }

    static void account(Request request) {
        // The bytes of the streams that were asked to be in memory and of the others, and the consumers.
        var totals = new long[3];
        new Listing(
                        request,
                        "",
                        listing -> listing.inspect(
                                listing.names.iterator(),
                                false,
                                state -> {
                                    totals[
                                            StreamSettings.isInMemory(
                                                            state.facts().config())
                                                    ? 0
                                                    : 1] += state.facts().messages() == 0
                                            ? 0
                                            : state.facts().bytes();
                                    totals[2] += state.consumers();
                                },
                                () -> request.respond(JsonObject.builder()
                                        .value("memory", totals[0])
                                        .value("storage", totals[1])
                                        .value("reserved_memory", 0)
                                        .value("reserved_storage", 0)
                                        .value("streams", listing.names.size())
                                        .value("consumers", totals[2])
                                        .value(
                                                "limits",
                                                Map.of(
                                                        "max_memory",
                                                        -1,
                                                        "max_storage",
                                                        -1,
                                                        "max_streams",
                                                        -1,
                                                        "max_consumers",
                                                        -1,
                                                        "max_ack_pending",
                                                        -1,
                                                        "memory_max_stream_bytes",
                                                        -1,
                                                        "storage_max_stream_bytes",
                                                        -1,
                                                        "max_bytes_required",
                                                        false))
                                        .value(
                                                "api",
                                                Map.of(
                                                        "level",
                                                        0,
                                                        "total",
                                                        request.owner.directory.requests,
                                                        "errors",
                                                        request.owner.directory.errors))
                                        .done())))
                .start();
    }

    /** The store sends the whole list at once in any case. */
    @Override
    public void onAccepted(StoreCalls.Call call) {
        call.demand(Long.MAX_VALUE);
    }

    @Override
    public void onReply(Reply reply) {
        StreamConfig config = ((Reply.Facts) reply).facts().config();
        if (request.owner.mayRead(config.name()) && (filter == null || config.overlaps(filter))) {
            names.add(config.name());
        }
    }

    @Override
    public void onComplete() {
        then.accept(this);
    }

    @Override
    public void onFailure(Refusal why) {
        if (StoreCalls.mayPass(why)
                && !StoreCalls.NO_STORE.equals(why)
                && System.nanoTime() - sinceNs < StoreCalls.PATIENCE_NS) {
            request.owner.calls.later(this::start);
        } else {
            request.fail(why);
        }
    }

    private void start() {
        request.owner.calls.start(
                Kind.STREAM_REQUEST,
                StreamSubjects.LIST,
                Slice.of(Records.encode(MeshRequest.class, new MeshRequest.ListStreams())),
                null,
                this);
    }

    private List<String> page(int offset, int limit) {
        return names.stream().skip(offset).limit(limit).toList();
    }

    /** Asks each of the streams once. One that does not answer is missing, and holds up no other. */
    private void inspect(
            Iterator<String> streams, boolean countsSubjects, Consumer<Reply.State> each, Runnable atLast) {
        if (asked == 0 && !streams.hasNext()) {
            atLast.run();
        }
        for (; asked < ASKED_AT_ONCE && streams.hasNext(); asked++) {
            String name = streams.next();
            Runnable goOn = () -> {
                asked--;
                inspect(streams, countsSubjects, each, atLast);
            };
            request.owner.calls.use(
                    name,
                    new UseRequest.Inspect(0, countsSubjects, "", 0, false),
                    0,
                    state -> {
                        each.accept((Reply.State) state);
                        goOn.run();
                    },
                    why -> {
                        missing.add(name);
                        goOn.run();
                    });
        }
    }

    private void respond(int offset, int limit, @Nullable List<?> page) {
        JsonObject json =
                Json.sparse(JsonObject.builder().array("missing", missing).done());
        json.put("total", names.size());
        json.put("offset", Math.min(offset, names.size()));
        json.put("limit", limit);
        json.put("streams", page);
        request.respond(json);
    }
}
