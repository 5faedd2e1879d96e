package dev.weft.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.cli.CommandException;
import dev.weft.protocol.stream.ConsumerFacts;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ListsTest {
    private static final Report REPORT = Samples.report(1, 1500, 0L, 0L, 0L);

    @Test
    void clientsSayWhoIsSlowAndWhoIsHeldByWhom() {
        assertThat(new ClientsCommand().table(REPORT).toString()).startsWith("""
                NAME      IDENTITY   FABRIC  SUBS     IN  OUT   QUEUED  DENIED  ROUND TRIP  ID    STATE
                billing   user:ann   ipc        1      0    9  1.0 MiB       0           -  1     slow on orders.>
                checkout  cert:shop  tcp        0  1,500    0      0 B       3     41.0 µs  2     \
                held by billing on orders.>; held by peer south on logs.*
                """);
        JsonNode json = json(new ClientsCommand());
        assertThat(json.at("/0/slowOn/0").asString()).isEqualTo("orders.>");
        assertThat(json.at("/1/heldBy/1/holder").asString()).isEqualTo("south");
    }

    @Test
    void aMemberOfAConsumerThatLagsIsNotOk() {
        Report report = Samples.report(
                1,
                1500,
                List.of(
                        new ConsumerReport(
                                "orders", "packing", ConsumerFacts.BEHIND, 2478, 64, 12_000, 1, List.of("i3")),
                        new ConsumerReport("orders", "audit", ConsumerFacts.OK, 3, 3, 0, 1, List.of("i4"))),
                0L,
                0L,
                0L);

        assertThat(new ClientsCommand().table(report).toString())
                .containsPattern("i3 +2,478 behind on orders/packing\n.* i4 +ok\n");
        assertThat(Reports.line(new ClientsCommand().objects(report)))
                .containsOnlyOnce("\"lag\":2478")
                .doesNotContain("audit");
        assertThat(TopView.lines(new Frame.Seen(Instant.EPOCH, report, null), 120, 40))
                .anyMatch(line -> line.text().matches("orders/packing +2,478 +12 s +64 +1 +behind")
                        && line.style() == Line.Style.WARNING);
        assertThat(Reports.parse(report.toJson())).isEqualTo(report);
    }

    @Test
    void aNameMustBeOfOneClientToDisconnectIt() {
        assertThat(DisconnectCommand.idOf("checkout", REPORT)).isEqualTo("2");
        assertThatThrownBy(() -> DisconnectCommand.idOf("idle", REPORT))
                .hasMessageContainingAll("998 clients", "i2 (h:2)");
        assertThatThrownBy(() -> DisconnectCommand.idOf("check", REPORT)).hasMessageContaining("no client 'check'");
    }

    @Test
    void onlyTheSubscriptionThatHoldsIsBlamedAndPatternsStayText() {
        assertThat(new SubscriptionsCommand().table(REPORT).toString()).isEqualTo("""
                CLIENT   PATTERN          KIND         DELIVERED    QUEUED  STATE
                billing  orders.>         hold                 9   1.0 MiB  stalled 4 s, holds checkout, south
                idle     \\u001b[2J\\u202e  drop-oldest          0  64.0 KiB  slow
                idle     orders.>         group pack       1,200     300 B  ok
                """);
        JsonNode json = json(new SubscriptionsCommand());
        assertThat(json.at("/1/pattern").asString()).isEqualTo("\u001b[2J\u202e");
        assertThat(json.findValues("held")).extracting(JsonNode::size).containsExactly(2, 0, 0);
    }

    @Test
    void linksIncludeTheAddressesThatCannotBeReached() {
        assertThat(new LinksCommand().table(REPORT).toString()).isEqualTo("""
                PEER   FABRIC  ADDRESS       STATE                   ROUND TRIP  RESENT    WINDOW  UNACKED  FAILOVERS  WHY
                south  omx     02:00         in use, holds checkout     12.3 µs       2  64.0 KiB      0 B          1  fastest
                south  tcp     s:7400        standing by                      -       -         -        -          -
                -      tcp     tcp://w:7400  unreachable                      -       -         -        -          -  refused
                """);
        assertThat(json(new LinksCommand()).findValuesAsString("state"))
                .containsExactly("in use", "standing by", "unreachable");
    }

    @Test
    void onlyAListThatWasCutSaysSo() {
        assertThat(new ClientsCommand().cut(REPORT).orElseThrow()).contains("of 5,002 clients", "the 1,000");
        assertThat(new SubscriptionsCommand().cut(REPORT)).isEmpty();
        assertThat(new LinksCommand().cut(REPORT)).isEmpty();
    }

    @Test
    void aNewerBrokersReportIsReadAndOneThatLacksAPartIsAnError() {
        assertThat(Reports.parse("{\"new\":1," + REPORT.toJson().substring(1))).isEqualTo(REPORT);
        assertThatThrownBy(() -> Reports.parse("{\"name\":\"north\"}"))
                .isInstanceOf(CommandException.class)
                .hasMessageContaining("version");
    }

    private static JsonNode json(ListCommand command) {
        String line = Reports.line(command.objects(REPORT));
        assertThat(line).matches("[ -~]*\n");
        return JsonMapper.shared().readTree(line);
    }
}
