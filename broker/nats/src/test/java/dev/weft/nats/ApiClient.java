package dev.weft.nats;

import static dev.weft.nats.RawClient.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.util.ArrayList;
import java.util.List;

/** Speaks JetStream by hand. In its JSON, a single quote stands for a double one. */
final class ApiClient {
    final RawClient raw;
    private final String inbox;
    private int requests;

    /** What a pull has brought: a message, or the status that ends it. */
    record Pulled(String subject, String ackSubject, String text) {
        static Pulled of(String answer) {
            String[] line = answer.substring(0, answer.indexOf('|')).split(" ");
            return new Pulled(
                    line[1], line[3].startsWith("$JS.ACK.") ? line[3] : "", answer.substring(answer.indexOf('|') + 1));
        }

        boolean isStatus() {
            return ackSubject.isEmpty();
        }

        int attempt() {
            return Integer.parseInt(ackSubject.split("\\.")[4]);
        }

        long sequence() {
            return Long.parseLong(ackSubject.split("\\.")[5]);
        }
    }

    ApiClient(RawClient raw, String name) {
        this.raw = raw;
        inbox = "_INBOX." + name + ".";
        assertThat(raw.send("SUB " + inbox + "* inbox|").flush()).isEmpty();
    }

    String newInbox() {
        return inbox + ++requests;
    }

    /** The answer without its first line. */
    String ask(String subject, String headers, String payload) {
        String target = subject + " " + newInbox();
        raw.send(headers.isEmpty() ? publish(target, payload) : publish(target, "NATS/1.0|" + headers + "||", payload));
        String answer = raw.next();
        assertThat(answer).matches("(?s)H?MSG \\Q" + inbox + requests + "\\E .*");
        return answer.substring(answer.indexOf('|') + 1);
    }

    JsonObject store(String subject, String headers, String payload) {
        return parse(ask(subject, headers, payload));
    }

    JsonObject api(String path, String json) {
        return parse(ask("$JS.API." + path, "", json.replace('\'', '"')));
    }

    /** Fails unless that is made. */
    void addConsumer(String stream, String name, String settings) {
        assertThat(tryAddConsumer(stream, name, settings)).doesNotContainKey("error");
    }

    JsonObject tryAddConsumer(String stream, String name, String settings) {
        return api(
                "CONSUMER.DURABLE.CREATE." + stream + "." + name,
                "{'stream_name':'%s','config':{'durable_name':'%s','ack_policy':'explicit'%s}}"
                        .formatted(stream, name, settings.isEmpty() ? "" : "," + settings));
    }

    /** Asks for so many messages, and returns them and the status that comes in place of the rest. */
    List<Pulled> pull(String consumer, int count, String options) {
        raw.send(publish(
                "$JS.API.CONSUMER.MSG.NEXT." + consumer + " " + newInbox(),
                ("{'batch':" + count + (options.isEmpty() ? "" : ",") + options + "}").replace('\'', '"')));
        var all = new ArrayList<Pulled>();
        do {
            all.add(Pulled.of(raw.next()));
        } while (all.size() < count && !all.get(all.size() - 1).isStatus());
        return all;
    }

    /** Returns once that is confirmed. */
    void answer(Pulled message, String verdict) {
        assertThat(ask(message.ackSubject, "", verdict)).isEmpty();
    }

    /** Zero if it is no error. */
    static int codeOf(JsonObject answer) {
        return answer.getObject("error", new JsonObject()).getInt("err_code");
    }

    static JsonObject parse(String json) {
        try {
            return JsonParser.object().from(json);
        } catch (JsonParserException e) {
            throw new AssertionError("That is no JSON: " + json, e);
        }
    }
}
