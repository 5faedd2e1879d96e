package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code weft omx info} and {@code weft omx perf} between two hosts, one of which runs a broker. */
class OmxToolsTest {
    private static final String ENDLESS = "perf --to bee -E 1 -N 2000000000 -w";

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    @Extended
    void toolsFindAndMeasureAPeerBesideABrokerAndSayWhenItIsGone() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        Child broker = a.broker("--interface", Segment.INTERFACE, "--insecure");
        Child receiver = omx(b, "perf --name bee --serve --timeout 60").awaitLog("ready");
        broker.awaitLog("ready");

        Child info = omx(a, "info --json").awaitSuccess();
        assertThat(info.output())
                .contains("\"local\":false,\"names\":[\"bee\"],\"brokers\":[]")
                .containsPattern("\"local\":true,[^{]*\\{\"name\":\"a\",\"endpoint\":31}");

        // The receiver is still waiting for this sender when the next takes its place.
        Child lost = running(omx(a, "perf --to bee -S 0 -E 2 -N 1 -W 0 -P 60000"), 2);
        lost.kill();
        Child sender = omx(a, "perf --to bee -E 300000 -M 64 -N 3 -W 1 -P 0").awaitSuccess();
        List<String[]> rows = sender.output()
                .lines()
                .skip(1)
                .map(row -> row.strip().split(" +"))
                .toList();
        assertThat(rows).extracting(row -> row[0]).containsExactly("0", "1", "64", "4096", "262144");
        assertThat(Double.parseDouble(rows.getLast()[1])).isPositive();
        assertThat(receiver.awaitLog("Answered").errors()).contains("broke off");

        Child stranger = omx(b, "perf --to nobody --timeout 1");
        Child oneWay = omx(a, "perf --to bee -U -Y -S 40000 -E 40001 -N 3 -W 0").awaitSuccess();
        assertThat(oneWay.output()).hasLineCount(2).contains("40000");
        assertFails(stranger, "'nobody'");

        Child bereft = running(omx(a, ENDLESS + " --timeout 3"), 1);
        receiver.kill();
        assertFails(bereft, "The run with 'bee' broke off");
    }

    @Test
    void receiverEndsAfterOneRunAlsoOnTheSendersInterface() {
        Host a = lab.segment().host("a");
        Child receiver = omx(a, "perf --name bee").awaitLog("ready");

        assertThat(omx(a, "perf --to bee -S 33 -E 34 -N 3").awaitSuccess().output())
                .hasLineCount(2);
        assertThat(receiver.awaitSuccess().output()).isEmpty();
    }

    private static Child omx(Host host, String arguments) {
        return host.weft("omx", (arguments + " --interface " + Segment.INTERFACE).split(" "));
    }

    private static Child running(Child sender, int lines) {
        Wait.patiently("the output of " + sender)
                .until(() -> sender.output().lines().count() >= lines);
        return sender;
    }

    private static void assertFails(Child tool, String cause) {
        assertThat(tool.awaitExit()).isEqualTo(1);
        assertThat(tool.errors()).hasLineCount(1).contains(cause);
    }
}
