package dev.weft.system;

import static dev.weft.system.Typist.succeed;
import static dev.weft.system.Typist.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The commands of streams as people type them, and the permissions and partitions that cover them. */
@Order(3)
class StreamCommandsTest {
    @RegisterExtension
    final Lab lab = new Lab();

    /** The tests' user is root on a test host, and a client that comes by TCP without TLS is anonymous. */
    @Test
    void aStreamIsUsedBackedUpAndRestoredByThoseWhoMay() throws IOException {
        Host owner = lab.segment().host("a");
        Path config = Files.writeString(lab.file("weft.yaml"), """
                weft:
                  partitions.shop.data: shop-data
                  permissions:
                    - identity: user:root
                      publish: {allow: ['>']}
                      manage-streams: ['*']
                    - identity: anonymous
                      publish: {allow: [orders.eu]}
                      read-streams: [orders]
                """);
        Child broker = owner.broker(
                        "--config",
                        config.toString(),
                        "--data",
                        "data",
                        "--listen",
                        "tcp://127.0.0.1:7400",
                        "--insecure")
                .awaitLog("ready");
        Host guest = owner.with("WEFT_URL", "tcp://127.0.0.1:7400");
        Host shop = owner.with("WEFT_URL", owner.url() + "-shop");

        assertThat(succeed(owner, "stream add orders --subjects orders.>").errors())
                .contains("orders is ready");
        Child lines = type(guest, "pub orders.eu --durable --lines")
                .tell("one")
                .tell("two")
                .tell("three");
        assertThat(lines.endInput().awaitSuccess().errors()).isEqualTo("acknowledged 3\n");
        assertThat(succeed(guest, "stream consume orders billing --count 1").output())
                .isEqualTo("one\n");

        assertUnacknowledged(type(guest, "pub orders.us forged --durable"), "may not send to 'orders.us'");
        assertThat(Outcomes.onlyErrorLine(type(guest, "stream purge orders"), 1))
                .contains("Permission denied", "manage-streams");
        assertThat(Outcomes.onlyErrorLine(type(guest, "stream read other"), 1))
                .contains("Permission denied", "read-streams");
        assertUnacknowledged(type(shop, "pub orders.eu astray --durable"), "No stream captures");
        succeed(shop, "stream add orders --subjects orders.>");
        succeed(shop, "pub orders.eu apart --durable");

        assertThat(succeed(owner, "stream backup orders orders.backup").errors())
                .contains("backup: 3");
        succeed(owner, "stream purge orders");
        assertThat(succeed(owner, "stream list").output()).containsPattern("orders +orders\\.> +a +1 +0 ");
        succeed(owner, "stream remove orders");
        assertThat(succeed(owner, "stream restore orders.backup").errors()).contains("Messages: 3");
        assertThat(succeed(guest, "stream info orders").output())
                .contains("numbered 1 to 3")
                .containsPattern("billing +> +2 +2 ");
        assertThat(succeed(guest, "stream read orders").output()).isEqualTo("one\ntwo\nthree\n");
        assertThat(succeed(shop, "stream read orders").output()).isEqualTo("apart\n");
        succeed(shop, "stream restore orders.backup --as old --subjects old.> --max-age 7d");
        assertThat(succeed(shop, "stream info old").output()).contains("old.>", "7 d", "numbered 1 to 3");
        Outcomes.assertNoStackTrace(broker);
    }

    @Test
    @Extended
    void twinsAreResolvedAndAStreamThatIsGoneIsForgotten() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        for (Host host : List.of(a, b)) {
            Child alone = host.broker("--data", host.name()).awaitLog("ready");
            succeed(host, "stream add orders --subjects orders.>");
            succeed(host, "pub orders.eu from-" + host.name() + " --durable");
            alone.signal("TERM").awaitExit();
        }
        List<Child> brokers = Stream.of(a, b)
                .map(host -> host.broker("--data", host.name(), "--interface", Segment.INTERFACE, "--insecure"))
                .toList();
        brokers.forEach(broker -> broker.awaitLog("ready").awaitLog("out of touch"));
        assertThat(Outcomes.onlyErrorLine(type(a, "stream read orders"), 1)).contains("'a'", "'b'", "resolve orders");

        assertThat(succeed(a, "stream resolve orders --keep b").errors())
                .contains("'a' is now orders-2", "messages: 1");
        assertThat(succeed(a, "stream read orders").output()).isEqualTo("from-b\n");
        assertThat(succeed(b, "stream read orders-2").output()).isEqualTo("from-a\n");
        assertThat(Outcomes.onlyErrorLine(a.weft("pub", "orders.eu", "--lines", "--durable", "--id", ""), 2))
                .contains("blank");

        brokers.get(1).signal("TERM").awaitExit();
        succeed(a, "stream forget orders");
        assertThat(succeed(a, "stream add orders --subjects orders.>").errors()).contains("ready on the broker 'a'");
        brokers.forEach(Outcomes::assertNoStackTrace);
    }

    private static void assertUnacknowledged(Child publisher, String why) {
        assertThat(publisher.awaitExit()).isOne();
        assertThat(publisher.errors())
                .contains(why)
                .endsWith("\nacknowledged 0\n")
                .hasLineCount(2);
    }
}
