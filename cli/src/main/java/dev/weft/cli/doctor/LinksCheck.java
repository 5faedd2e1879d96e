package dev.weft.cli.doctor;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.cli.doctor.Finding.Status;
import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;

/** The peers of a running broker, from its report. */
final class LinksCheck {
    private static final String NAME = PeersCheck.NAME;
    private static final String OPEN_MX = "omx";
    private static final double MANY_RETRANSMITS = 0.02;

    /** Among fewer packets, one late acknowledgement would look like a lossy link. */
    private static final long ENOUGH_PACKETS = 500;

    private LinksCheck() {}

    /** Open-MX is meant if an interface was named, or for a peer that has been reached by it. */
    static List<Finding> judge(Report report, boolean interfaceNamed) {
        var findings = new ArrayList<Finding>();
        var sound = new ArrayList<String>();
        report.unreached()
                .forEach(address ->
                        findings.add(Finding.ofError(NAME, address.reason()).about(address.url())));
        report.links().stream()
                .collect(groupingBy(LinkReport::peer, TreeMap::new, toList()))
                .forEach((peer, links) -> {
                    List<Finding> faults = faults(Text.quoted(peer), links, interfaceNamed);
                    findings.addAll(faults);
                    links.stream()
                            .filter(link -> link.inUse() && faults.isEmpty())
                            .forEach(link -> sound.add(Text.quoted(peer) + " by " + link.fabric()));
                });
        if (!sound.isEmpty()) {
            findings.addFirst(Finding.ok(NAME, "The broker is linked to " + Words.list(sound) + "."));
        }
        return findings;
    }

    private static List<Finding> faults(String peer, List<LinkReport> links, boolean interfaceNamed) {
        var faults = new ArrayList<Finding>();
        for (LinkReport link : links) {
            String it = "The " + link.fabric() + " link to " + peer + " at " + link.address();
            if (!link.answering()) {
                faults.add(Finding.warning(
                                NAME,
                                it + " does not answer.",
                                "Check the network between the two, and that the peer is not paused or overloaded.")
                        .as(link.inUse() ? Status.FAILURE : Status.WARNING));
            }
            if (link.packets() >= ENOUGH_PACKETS && link.retransmits() > MANY_RETRANSMITS * link.packets()) {
                String share = String.format(Locale.ROOT, "%.1f%%", 100.0 * link.retransmits() / link.packets());
                faults.add(Finding.warning(
                        NAME,
                        it + " has resent " + share + " of its " + link.packets() + " packets.",
                        "Look for drops and errors at both ends ('ip -s link') and on the switch, and run"
                                + " 'weft doctor --interface IF' on the peer."));
            }
            if (link.inUse()
                    && link.fabric().equals("tcp")
                    && (interfaceNamed || link.why().contains(OPEN_MX))) {
                faults.add(Finding.warning(
                        NAME,
                        "Messages to " + peer + " take TCP and not Open-MX (" + link.why() + ").",
                        "Start both brokers with --interface on one Ethernet segment, let EtherType 0x86DF pass"
                                + " between them, and run 'weft doctor --interface IF' on each."));
            }
        }
        return faults;
    }
}
