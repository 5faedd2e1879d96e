package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A message crosses the network once for a host that wants it, and never otherwise. */
@Extended
class InterestTest {
    private static final int SIZE = 1000;
    private static final int MESSAGES = 5000;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void theWireCarriesNoCopyWithoutInterestAndOneForTenSubscribers() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        segment.startBrokers("--http", Host.HTTP);
        b.receiver(1, "quotes.eu:max");
        Child local = a.receiver(1, "quotes.us:max");

        segment.count("unwanted", a);
        long unwanted = send(a);
        local.awaitCount("quotes.us", unwanted);
        assertThat(copies(segment, "unwanted", unwanted))
                .as("copies that nobody on B wants")
                .isLessThan(0.01);

        Child ten = b.receiver(5, "quotes.us:max", "*.us:max");
        segment.count("wanted", a);
        long wanted = send(a);
        assertThat(ten.awaitCount("quotes.us", 5 * wanted)).isEqualTo(5 * wanted);
        assertThat(ten.awaitCount("*.us", 5 * wanted)).isEqualTo(5 * wanted);
        assertThat(copies(segment, "wanted", wanted))
                .as("copies for ten subscribers, with headers")
                .isBetween(1.0, 1.5);

        ten.cue().cue().awaitSuccess();
        Wait.patiently("B to forget them").until(() -> b.metrics().sum("weft_clients") == 1);
        segment.count("withdrawn", a);
        long withdrawn = send(a);
        local.awaitCount("quotes.us", unwanted + wanted + withdrawn);
        assertThat(copies(segment, "withdrawn", withdrawn))
                .as("copies after they have left")
                .isLessThan(0.01);
    }

    private static long send(Host host) {
        Child sender = host.sender(1, "quotes.us:" + SIZE + ":10000");
        sender.awaitCount("quotes.us", MESSAGES);
        return sender.cue().awaitSuccess().count("quotes.us");
    }

    private static double copies(Segment segment, String counter, long messages) {
        return (double) segment.counted(counter).bytes() / (messages * SIZE);
    }
}
