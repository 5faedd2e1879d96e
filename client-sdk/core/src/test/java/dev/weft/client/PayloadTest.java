package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.client.internal.message.Headers;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PayloadTest {
    private static final Payload EMPTY = Payload.of(new byte[0]);

    @Test
    void encodedHeadersBehaveAsAMapInTheOrderOfFirstSetting() {
        var random = new Random(1);
        for (int round = 0; round < 200; round++) {
            var expected = new LinkedHashMap<String, String>();
            Payload payload = EMPTY;
            for (int i = random.nextInt(12); i > 0; i--) {
                String name = "k".repeat(1 + random.nextInt(6));
                String value = "\u00e9v".repeat(random.nextInt(random.nextBoolean() ? 3 : 300));
                expected.put(name, value);
                payload = random.nextBoolean()
                        ? payload.withHeader(name, value)
                        : payload.withHeaders(Map.of(name, value));
            }
            Map<String, String> received = new Headers(HeaderCodec.encode(payload.headers()));

            for (int length = 1; length <= 7; length++) {
                assertThat(received.get("k".repeat(length))).isEqualTo(expected.get("k".repeat(length)));
            }
            assertThat(received)
                    .isEqualTo(expected)
                    .containsExactlyEntriesOf(expected)
                    .hasSameHashCodeAs(expected);
        }
    }

    @Test
    void headersThatAreCutShortAreLeftOut() {
        byte[] whole = HeaderCodec.encode(
                EMPTY.withHeader("a", "1").withHeader("b", "22").headers());
        for (int length = 0; length < whole.length; length++) {
            var headers = new Headers(Arrays.copyOf(whole, length));
            assertThat(headers.get("b")).isNull();
            assertThat(headers).isEqualTo(length < 6 ? Map.of() : Map.of("a", "1"));
        }
    }

    @Test
    void theReplySubjectIsNoHeaderAndMustBeASubject() {
        Payload payload =
                EMPTY.withReplyTo("first").withHeaders(Map.of("a", "1")).withReplyTo("inbox.7");
        var message = new Message("x", new byte[0], payload.headers());

        assertThat(message.replyTo()).contains("inbox.7");
        assertThat(message.headers()).isEqualTo(Map.of("a", "1")).doesNotContainKey(":reply");
        assertThat(new Message("x", new byte[0]).replyTo()).isEmpty();
        assertThatThrownBy(() -> EMPTY.withReplyTo("inbox.*")).hasMessageContaining("wildcard");
    }
}
