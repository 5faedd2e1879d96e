package dev.weft.cli.doctor;

import dev.weft.broker.report.Report;
import dev.weft.broker.report.Unreached;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.protocol.tls.TlsDirectory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs every check that applies, from the host outwards. */
final class Examination {
    private final Account user = Account.current();
    private final Setup setup;
    private final Visit visit;
    private final boolean expected;

    /**
     * Visits the broker first, since much is judged differently beside one.
     *
     * @param expected whether its URL was named, so that it should be running
     */
    Examination(Setup setup, WeftOptions broker, boolean expected) {
        this.setup = setup;
        this.expected = expected;
        visit = Visit.to(broker);
    }

    /** For a host that has a broker, or is to have one. */
    List<Finding> ofBrokersHost() {
        boolean running = runsAt(setup.directory());
        Optional<Privileges> process = running ? Privileges.ofBrokerAt(setup.directory()) : Privileges.ofThisProcess();
        var findings = new ArrayList<Finding>();
        findings.add(JvmCheck.judge(Jvm.current(), running ? 0 : setup.budgetBytes()));
        findings.addAll(Directories.examine(setup.places(), this::runsAt, user));
        findings.addAll(StoresCheck.examine(setup.stores(), visit.report(), user));
        long maxClients =
                setup.places().stream().mapToLong(Setup.Place::maxClients).sum();
        findings.add(process.map(it -> PrivilegesCheck.openFiles(it, maxClients, user))
                .orElseGet(() -> unseen(PrivilegesCheck.OPEN_FILES, running)));
        if (setup.interfaces().isEmpty()) {
            findings.addAll(Interfaces.unnamed());
        } else {
            findings.add(process.map(it -> PrivilegesCheck.netRaw(it, user))
                    .orElseGet(() -> unseen(PrivilegesCheck.NET_RAW, running)));
            findings.addAll(Interfaces.examine(setup.interfaces(), user));
        }
        findings.add(LibfabricCheck.examine(
                setup.ofiListeners(), setup.meshes().getFirst().peers()));
        findings.addAll(ofCertificatesAndBrokers());
        return findings;
    }

    /** For a host that reaches its broker over a network. */
    List<Finding> ofClientsHost() {
        var findings = new ArrayList<>(List.of(JvmCheck.judge(Jvm.current(), 0)));
        findings.add(Finding.notChecked(SharedMemoryCheck.NAME, "The broker is reached over a network."));
        findings.addAll(ofCertificatesAndBrokers());
        return findings;
    }

    private List<Finding> ofCertificatesAndBrokers() {
        var findings = new ArrayList<>(TlsFiles.examine(setup.tlsDir(), setup.networked(), user));
        findings.add(BrokerCheck.judge(visit, expected));
        Report report = visit.report();
        var peers = new ArrayList<Finding>();
        if (report == null) {
            findings.add(Finding.notChecked(SubscribersCheck.NAME, "That takes a broker's report."));
        } else {
            findings.addAll(SubscribersCheck.judge(report));
            findings.addAll(ConsumersCheck.judge(report));
            peers.addAll(LinksCheck.judge(report, !setup.interfaces().isEmpty()));
        }
        peers.addAll(ofNamedPeers(report));
        if (peers.isEmpty()) {
            peers.add(
                    report == null
                            ? Finding.notChecked(PeersCheck.NAME, "That takes --peer, or a broker's report.")
                            : Finding.ok(PeersCheck.NAME, "The broker has none, and dials none in vain."));
        }
        findings.addAll(peers);
        return findings;
    }

    /** Dials no address that the broker has given up on already, and none that only the broker knows. */
    private List<Finding> ofNamedPeers(@Nullable Report report) {
        List<Unreached> known = report == null ? List.of() : report.unreached();
        String meshName = report == null ? setup.meshes().getFirst().name() : report.mesh();
        Setup.Mesh mesh = setup.mesh(meshName);
        List<FabricUrl> urls = mesh.peers().stream()
                .filter(url -> known.stream().noneMatch(address -> address.url().equals(url.toString())))
                .toList();
        if (urls.isEmpty()) {
            return List.of();
        }
        TlsDirectory tls;
        try {
            tls = setup.tlsDir() == null ? null : TlsDirectory.ofBroker(setup.tlsDir());
        } catch (FabricException e) {
            return List.of(Finding.notChecked(PeersCheck.NAME, "They cannot be dialled with these certificates."));
        }

        return Greeting.greet(urls, tls).stream()
                .map(answer -> PeersCheck.judge(answer, meshName, mesh.maxMessageBytes()))
                .toList();
    }

    /** A broker in another container shows only by its socket, which one that was killed leaves behind too. */
    private boolean runsAt(Path directory) {
        return Privileges.ofBrokerAt(directory).isPresent()
                || (visit.outcome() != Visit.Outcome.ABSENT && !Files.notExists(directory.resolve("weft.sock")));
    }

    private static Finding unseen(String check, boolean running) {
        return Finding.notChecked(
                check, running ? "The broker's process cannot be seen from here." : "That takes Linux's /proc.");
    }
}
