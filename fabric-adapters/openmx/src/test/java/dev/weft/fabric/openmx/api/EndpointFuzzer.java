package dev.weft.fabric.openmx.api;

import dev.weft.fabric.openmx.api.MxRequest.State;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.engine.FuzzedWire;
import dev.weft.fabric.openmx.internal.engine.Script;
import dev.weft.fabric.openmx.internal.engine.Tenant;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A program that uses the library, on a {@link FuzzedWire}. A message's match info is its length. */
public final class EndpointFuzzer implements FuzzedWire.Program {
    private static final int[] LENGTHS = {0, 1, 32, 33, 128, 129, 528, 1452, 1453, 8193, 32768, 32769, 200_000};

    private final List<MxRequest> receives = new ArrayList<>();
    private final Mailbox mailbox;
    private Session session;

    private EndpointFuzzer(MxOptions options, Random random, int firstSeqnum) {
        mailbox = new Mailbox(options, random, firstSeqnum);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        var script = new Script(input);
        MxOptions options = SimulatedEndpoint.DEFAULTS
                .unexpectedLimit(script.oneOf(1 << 20, 1000, 0))
                .patience(Duration.ofSeconds(2));
        int firstSeqnum = script.oneOf(1, 0x3FFD, 0xFFFE);
        new FuzzedWire(script, 0, script.flag(), random -> new EndpointFuzzer(options, random, firstSeqnum)).play();
    }

    @Override
    public Tenant tenant() {
        return mailbox;
    }

    @Override
    public void act(Script script, long otherMac) {
        int choice = script.below(16);
        if (choice < 7) {
            send(script, otherMac, choice == 0);
        } else if (choice < 13) {
            int length = script.oneOf(LENGTHS);
            long mask = script.below(4) == 0 ? -1 : 0;
            receives.add(mailbox.receive(length & mask, mask, ByteBuffer.allocate(length), new MxRequest()));
        } else if (choice == 13 && !receives.isEmpty()) {
            mailbox.matcher().cancel(receives.getLast());
        } else if (choice == 14 && session != null) {
            session.close();
        } else {
            mailbox.acknowledgeNow();
        }
    }

    @Override
    public boolean isIntact() {
        boolean intact = receives.stream()
                .filter(receive -> receive.state() == State.DONE || receive.state() == State.TRUNCATED)
                .allMatch(receive -> receive.messageLength() == receive.match()
                        && ByteBuffer.wrap(receive.bytes.byteArray(), 0, receive.length())
                                .equals(SimulatedEndpoint.content(receive.match(), receive.length())));
        receives.removeIf(receive -> receive.state() != State.PENDING);
        return intact;
    }

    private void send(Script script, long otherMac, boolean synchronous) {
        Endpoint endpoint = mailbox.node().endpoint();
        if (endpoint.connect(otherMac, 0, 0) == null) {
            return;
        }
        session = mailbox.connect(otherMac, 0, 0);
        int length = script.oneOf(LENGTHS);
        for (int count = script.oneOf(1, 1, 2, 5, length > 128 ? 8 : 300); count > 0; count--) {
            mailbox.send(session, length, SimulatedEndpoint.content(length, length), synchronous, new MxRequest());
        }
    }
}
