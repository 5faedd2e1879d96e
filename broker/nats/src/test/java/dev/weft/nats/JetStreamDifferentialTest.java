package dev.weft.nats;

import static dev.weft.nats.ApiClient.codeOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import dev.weft.protocol.Subjects;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Makes the same random use of a stream in Weft and in the nats-server on the PATH. It leaves out what that server may get wrong: a delete,
 * purge or roll-up under a consumer, and a roll-up in a full stream.
 */
class JetStreamDifferentialTest {
    @Test
    void bothGiveTheSameAnswers(@TempDir Path data) throws IOException {
        try (var server = new NatsServer(data.resolve("theirs"));
                Site site = new Site().start().startStore(data.resolve("ours"))) {
            server.assertSameAnswers(site, 20, (seed, address) -> {
                try (RawClient raw = new RawClient(address).connect("")) {
                    return new Session(seed, new ApiClient(raw, "s" + seed), address.equals(site.address())).play();
                }
            });
        }
    }

    private static final class Session {
        private final SplittableRandom random;
        private final ApiClient client;
        private final boolean isWeft;
        private final String stream;
        private final String limit;
        private final List<String> transcript = new ArrayList<>();
        private final List<String> consumers = new ArrayList<>();
        private final List<ApiClient.Pulled> unanswered = new ArrayList<>();
        private int last;

        /** Ids are not used again after one, since Weft may have forgotten them. */
        private int purges;

        /** After that, an older server may not find the last message of a subject. */
        private boolean hasDeleted;

        Session(int seed, ApiClient client, boolean isWeft) {
            this.isWeft = isWeft;
            this.client = client;
            random = new SplittableRandom(seed);
            stream = "s" + seed;
            limit = pick("", "", ",'max_msgs':6", ",'max_msgs':6,'discard':'new'");
        }

        List<String> play() {
            api(
                    "STREAM.CREATE.",
                    "{'name':'%s','subjects':['%1$s.>'],'allow_rollup_hdrs':true%s%s}"
                            .formatted(stream, limit, pick("", "", ",'max_msgs_per_subject':2")));
            for (int step = 0; step < 80; step++) {
                switch (random.nextInt(16)) {
                    case 0 ->
                        api(
                                "STREAM.MSG.GET.",
                                hasDeleted || random.nextBoolean()
                                        ? "{'seq':" + near() + "}"
                                        : "{'last_by_subj':'" + filter() + "'}",
                                "message.seq",
                                "message.subject",
                                "message.data");
                    case 1 -> {
                        if (consumers.isEmpty()) {
                            remove();
                        }
                    }
                    case 2 ->
                        api(
                                "STREAM.INFO.",
                                "{'subjects_filter':'" + filter() + "'}",
                                "state.messages",
                                "state.first_seq",
                                "state.last_seq",
                                "state.consumer_count",
                                "state.subjects");
                    case 3, 4 -> {
                        if (step > 30) {
                            addConsumer();
                        }
                    }
                    case 5, 6, 7 -> {
                        if (!consumers.isEmpty()) {
                            pullWhatIsThere(consumers.get(random.nextInt(consumers.size())));
                        }
                    }
                    case 8, 9 -> answer();
                    default -> publish(step);
                }
            }
            api("STREAM.DELETE.", "", "success");
            return transcript;
        }

        private void publish(int step) {
            String subject = stream + "." + pick("a", "b", "c.a", "c.b");
            String header = random.nextBoolean()
                    ? ""
                    : pick(
                            "Nats-Msg-Id: " + purges + "-" + random.nextInt(8),
                            "Nats-Msg-Id: " + purges + "-" + random.nextInt(8),
                            "Nats-Expected-Last-Sequence: " + near(),
                            hasDeleted ? "" : "Nats-Expected-Last-Subject-Sequence: " + pick("0", near()),
                            "Nats-Expected-Stream: " + pick(stream, "other"),
                            limit.isEmpty() && consumers.isEmpty() ? "Nats-Rollup: sub" : "");
            JsonObject answer = client.store(subject, header, "m" + step);
            last = Math.max(last, answer.getInt("seq"));
            note(subject + " " + header, answer, "seq", "duplicate");
        }

        private void remove() {
            if (random.nextBoolean()) {
                hasDeleted = true;
                api("STREAM.MSG.DELETE.", "{'seq':" + near() + "}", "success");

            } else {
                purges++;
                api("STREAM.PURGE.", "{'filter':'" + filter() + "'" + pick("", ",'keep':1") + "}", "purged");
            }
        }

        private void addConsumer() {

            String name = "c" + consumers.size();
            String start = pick(
                    "'all'", "'new'", hasDeleted ? "'all'" : "'last'", "'by_start_sequence','opt_start_seq':" + near());

            String settings = "'filter_subject':'" + filter() + "','deliver_policy':" + start;
            transcript.add(name + " " + settings + " has " + pending(client.tryAddConsumer(stream, name, settings)));
            consumers.add(name);
        }

        private void pullWhatIsThere(String consumer) {

            int pending = pending(client.api("CONSUMER.INFO." + stream + "." + consumer, ""));
            transcript.add(consumer + " has " + pending);
            int count = Math.min(random.nextInt(1, 4), pending);
            if (count > 0) {
                pull(consumer, count);
            }
        }

        /** An older nats-server now and then miscounts, so Weft's figure is compared with the messages that the other really has. */
        private int pending(JsonObject consumer) {
            if (isWeft) {
                return consumer.getInt("num_pending", -1);
            }
            byte[] filter =
                    consumer.getObject("config").getString("filter_subject").getBytes(UTF_8);
            return (int) IntStream.rangeClosed(consumer.getObject("delivered").getInt("stream_seq") + 1, last)
                    .mapToObj(sequence -> client.api("STREAM.MSG.GET." + stream, "{'seq':" + sequence + "}")
                            .getObject("message"))
                    .filter(message -> message != null
                            && Subjects.matches(
                                    filter, message.getString("subject").getBytes(UTF_8)))
                    .count();
        }

        private void pull(String consumer, int count) {
            transcript.add(consumer + " pulls " + count);
            for (var each : client.pull(stream + "." + consumer, count, "'expires':2000000000")) {
                if (!each.isStatus()) {
                    transcript.add(
                            each.subject() + " " + each.sequence() + " attempt " + each.attempt() + " " + each.text());
                    unanswered.add(each);
                }
            }
        }

        private void answer() {
            if (!unanswered.isEmpty()) {
                ApiClient.Pulled message = unanswered.remove(random.nextInt(unanswered.size()));
                boolean isKept = client.api("STREAM.MSG.GET." + stream, "{'seq':" + message.sequence() + "}")
                        .has("message");
                String verdict = pick("+ACK", "+ACK", "+TERM", isKept ? "-NAK" : "+ACK");
                String consumer = message.ackSubject().split("\\.")[3];
                transcript.add(consumer + " " + message.sequence() + " " + verdict);
                client.answer(message, verdict);
                if (verdict.equals("-NAK")) {
                    pull(consumer, 1); // Several that are due would come in another order.
                }
            }
        }

        private void api(String path, String json, String... fields) {
            note(path + json, client.api(path + stream, json), fields);
        }

        private void note(String request, JsonObject answer, String... fields) {
            transcript.add(request + " gives "
                    + (answer.has("error")
                            ? "error " + codeOf(answer)
                            : Stream.of(fields)
                                    .map(field -> valueOf(answer, field))
                                    .toList()));
        }

        private static String valueOf(JsonObject answer, String path) {
            String[] names = path.split("\\.", 2);
            Object value = answer.get(names[0]);
            return names.length > 1
                    ? valueOf((JsonObject) value, names[1])
                    : String.valueOf(value instanceof JsonObject object ? new TreeMap<>(object) : value);
        }

        private String near() {
            return Integer.toString(Math.max(1, last - random.nextInt(3)));
        }

        private String filter() {
            return stream + "." + pick("a", "b", "c.*", "*", ">");
        }

        private String pick(String... choices) {
            return choices[random.nextInt(choices.length)];
        }
    }
}
