package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.nats.wire.HeaderBlock;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds what serves a request under {@code $JS.API}, and sees that the client has the right. */
final class Api {
    private static final int MAX_OPEN = 1024;

    /** A request about all streams counts for so many. */
    private static final int WEIGHT_OF_ALL = MAX_OPEN / 4;

    private static final byte[] LEVEL = HeaderBlock.ascii("Nats-Required-Api-Level");

    private static final Pattern NOTHING = Pattern.compile("");
    private static final Pattern STREAM = Pattern.compile("[^.]+");
    private static final Pattern CONSUMER = Pattern.compile("[^.]+\\.[^.]+");
    private static final Pattern STREAM_AND_MORE = Pattern.compile(".+", Pattern.DOTALL);

    private enum Right {
        /** It is about all the streams that the client may read. */
        ANY,
        READ,
        MANAGE
    }

    /** The form is a pattern for the rest of its subject, so that a denial of the usual subject covers it. The type is that of its response. */
    private record Verb(String prefix, Pattern form, Right right, String type, Consumer<Request> handler) {}

    private static final List<Verb> VERBS = List.of(
            new Verb("CONSUMER.MSG.NEXT.", CONSUMER, Right.READ, "consumer_getnext", ConsumerApi::pull),
            new Verb("DIRECT.GET.", STREAM_AND_MORE, Right.READ, "stream_msg_get", MessageApi::getDirectly),
            new Verb("STREAM.MSG.GET.", STREAM, Right.READ, "stream_msg_get", MessageApi::get),
            new Verb("STREAM.MSG.DELETE.", STREAM, Right.MANAGE, "stream_msg_delete", MessageApi::delete),
            new Verb("STREAM.PURGE.", STREAM, Right.MANAGE, "stream_purge", MessageApi::purge),
            new Verb("STREAM.CREATE.", STREAM, Right.MANAGE, "stream_create", StreamApi::create),
            new Verb("STREAM.UPDATE.", STREAM, Right.MANAGE, "stream_update", StreamApi::update),
            new Verb("STREAM.DELETE.", STREAM, Right.MANAGE, "stream_delete", StreamApi::delete),
            new Verb("STREAM.INFO.", STREAM, Right.READ, "stream_info", StreamApi::info),
            new Verb("STREAM.NAMES", NOTHING, Right.ANY, "stream_names", Listing::names),
            new Verb("STREAM.LIST", NOTHING, Right.ANY, "stream_list", Listing::streams),
            new Verb("INFO", NOTHING, Right.ANY, "account_info", Listing::account),
            new Verb(
                    "CONSUMER.CREATE.",
                    STREAM_AND_MORE,
                    Right.READ,
                    "consumer_create",
                    request -> ConsumerApi.create(request, false)),
            new Verb(
                    "CONSUMER.DURABLE.CREATE.",
                    CONSUMER,
                    Right.READ,
                    "consumer_create",
                    request -> ConsumerApi.create(request, true)),
            new Verb("CONSUMER.INFO.", CONSUMER, Right.READ, "consumer_info", ConsumerApi::info),
            new Verb("CONSUMER.DELETE.", CONSUMER, Right.READ, "consumer_delete", ConsumerApi::delete),
            new Verb(
                    "CONSUMER.NAMES.",
                    STREAM,
                    Right.READ,
                    "consumer_names",
                    request -> ConsumerApi.list(request, true)),
            new Verb(
                    "CONSUMER.LIST.",
                    STREAM,
                    Right.READ,
                    "consumer_list",
                    request -> ConsumerApi.list(request, false)));

    private static final Verb UNKNOWN = new Verb("", NOTHING, Right.ANY, "system", request -> {
        throw Errors.badRequest(new String(request.subject, UTF_8) + " is not supported by Weft");
    });

    private final JetStream owner;
    private int open;

    Api(JetStream owner) {
        this.owner = owner;
    }

    boolean hasRoom() {
        return open < MAX_OPEN;
    }

    /** The path is what the subject has behind the API's prefix. */
    void serve(byte[] subject, String path, byte[] inbox, Slice message) {
        Verb verb = verbOf(path);
        int weight = verb.right == Right.ANY ? WEIGHT_OF_ALL : 1;
        open += weight;
        owner.directory.requests++;
        var request = new Request(
                owner,
                subject,
                inbox,
                message.payload().text(),
                path.substring(verb.prefix.length()),
                verb.type,
                () -> open -= weight);
        Bytes level = EncodedHeaders.find(message.headers(), LEVEL);
        request.attempt(() -> {
            if (level != null && !level.text().equals("0")) {
                throw new ApiError(412, 10185, "JetStream minimum api level required");
            } else if (verb.right != Right.ANY) {
                requireRight(request, verb);
            }
            verb.handler.accept(request);
        });
    }

    /** The client is told as NATS tells it, and its request is answered too, so that it need not wait for its timeout. */
    private void requireRight(Request request, Verb verb) {
        if (!StreamSubjects.isName(request.stream())) {
            throw verb.type.equals("stream_create")
                    ? Errors.badStream(StreamSubjects.notAName(request.stream()))
                    : Errors.noStream();
        } else if (verb.right == Right.READ ? !owner.mayRead(request.stream()) : !owner.mayManage(request.stream())) {
            owner.host.deny(request.subject);
            throw new ApiError(
                    403,
                    10003,
                    "The client may not "
                            + StreamSubjects.denial(
                                    (verb.right == Right.READ ? StreamSubjects.USE : StreamSubjects.MANAGE)
                                            + request.stream()));
        }
    }

    private static Verb verbOf(String path) {
        for (Verb verb : VERBS) {
            if (path.startsWith(verb.prefix)
                    && verb.form
                            .matcher(path)
                            .region(verb.prefix.length(), path.length())
                            .matches()) {
                return verb;
            }
        }
        return UNKNOWN;
    }
}
