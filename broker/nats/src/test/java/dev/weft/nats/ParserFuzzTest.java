package dev.weft.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Await;
import dev.weft.nats.wire.Parser;
import dev.weft.nats.wire.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

class ParserFuzzTest {
    private static final String SESSION =
            ("CONNECT {\"verbose\":false,\"headers\":true,\"no_responders\":true}|SUB a.* 1|SUB > q 2|SUB in 3|UNSUB 2 3|"
                            + RawClient.publish("a.b in", "NATS/1.0 100 x|k: v|key: 1||", "hello")
                            + RawClient.publish("_WEFT.0000000000000001.0000000000000002", "hi")
                            + RawClient.publish("c in", "")
                            + "PING|PONG|UNSUB 1|")
                    .replace("|", "\r\n");

    @Test
    void howTheBytesAreCutChangesNothing() {
        for (int seed = 0; seed < 20_000; seed++) {
            var random = new SplittableRandom(seed);
            byte[] bytes = damaged(random);

            assertThat(parse(bytes, () -> 1 + random.nextInt(40)))
                    .as("seed " + seed)
                    .isEqualTo(parse(bytes, () -> bytes.length));
        }
    }

    @Test
    void noSessionHarmsTheBrokerOrLeavesAnythingBehind() {
        try (Site site = new Site().start()) {
            for (int seed = 0; seed < 500; seed++) {
                try (RawClient client = site.raw()) {
                    client.send(damaged(new SplittableRandom(seed)));
                }
            }

            Await.until(() ->
                    assertThat(site.broker.status()).matches(status -> status.clients() + status.subscriptions() == 0));
            assertThat(site.raw("")
                            .send("SUB z 1|" + RawClient.publish("z", "ok"))
                            .flush())
                    .containsExactly("MSG z 1 2|ok");
        }
    }

    private static byte[] damaged(SplittableRandom random) {
        var text = new StringBuilder(SESSION);
        for (int left = random.nextInt(4); left > 0; left--) {
            int at = random.nextInt(text.length());
            switch (random.nextInt(4)) {
                case 0 -> text.setCharAt(at, (char) random.nextInt(256));
                case 1 -> text.delete(at, at + random.nextInt(12));
                case 2 -> text.insert(at, "9 .*>\r\n:-".charAt(random.nextInt(9)));
                default ->
                    text.insert(
                            at,
                            String.valueOf(text.charAt(at))
                                    .repeat(random.nextInt(2) == 0 ? 20 : 4070 + random.nextInt(40)));
            }
        }
        return text.toString().getBytes(ISO_8859_1);
    }

    private static List<String> parse(byte[] bytes, IntSupplier piece) {
        var parser = new Parser(1000);
        var seen = new ArrayList<String>();
        try {
            for (int at = 0, limit = 0; limit < bytes.length; ) {
                limit = Math.min(bytes.length, limit + piece.getAsInt());
                for (; parser.next(bytes, at, limit); at += parser.length()) {
                    seen.add(parser.operation() + " " + parser.arguments() + " " + parser.length());
                }
            }
        } catch (Violation e) {
            seen.add(e.failure().name());
        }
        return seen;
    }
}
