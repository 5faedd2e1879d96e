package dev.weft.cli.doctor;

import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.api.MxPeer;
import dev.weft.protocol.Identity;
import java.util.List;

/** The peers that the doctor itself has dialled or heard, which needs no broker on this host. */
final class PeersCheck {
    static final String NAME = "peers";
    static final String SEGMENT = "segment";

    private PeersCheck() {}

    /** The mesh and the largest message are those that the broker here has, or will have. */
    static Finding judge(Greeting.Answer answer, String mesh, int maxMessageBytes) {
        Identity remote = answer.remote();
        if (remote == null) {
            return Finding.ofError(NAME, answer.error()).about(answer.url().toString());
        }
        String peer = Text.quoted(remote.name()) + " at " + answer.url();
        if (!remote.mesh().equals(mesh)) {
            return Finding.failure(
                    NAME,
                    peer + " is of the mesh " + Text.quoted(remote.mesh()) + ", not " + Text.quoted(mesh) + ".",
                    "Give both brokers the same: --mesh " + Words.shell(remote.mesh()));
        }
        if (remote.maxMessageLength() != maxMessageBytes) {
            return Finding.failure(
                    NAME,
                    peer + " takes messages of up to " + remote.maxMessageLength() + " bytes, not " + maxMessageBytes
                            + ".",
                    "Give both brokers the same: --max-message " + remote.maxMessageLength());
        }
        return Finding.ok(NAME, peer + " answers.");
    }

    static Finding segment(String interfaceName, List<MxPeer> otherHosts) {
        List<String> brokers = otherHosts.stream()
                .flatMap(host -> host.brokers().stream()
                        .map(broker -> broker.name().isEmpty() ? host.mac() : Text.quoted(broker.name())))
                .sorted()
                .toList();
        return brokers.isEmpty()
                ? Finding.warning(
                        SEGMENT,
                        "No broker of another host answers on " + interfaceName + ".",
                        "Start one there with --interface. If one runs, check that both hosts are on one VLAN, and"
                                + " that EtherType 0x86DF passes between them.")
                : Finding.ok(SEGMENT, "Open-MX on " + interfaceName + " reaches " + Words.list(brokers) + ".");
    }
}
