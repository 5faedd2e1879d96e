package dev.weft.cli.doctor;

import dev.weft.cli.doctor.Finding.Status;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Platform;
import dev.weft.fabric.openmx.api.MxEndpoint;
import dev.weft.fabric.openmx.api.MxOptions;
import dev.weft.fabric.openmx.api.MxPeer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Examines the interfaces that were named, and no other. */
final class Interfaces {
    private static final Duration LISTENING_ROUND = Duration.ofMillis(500);
    private static final int MAX_ROUNDS = 5;

    /** Programs ask for endpoint 0 by number, and brokers count down from 31. */
    private static final int SPARE_ENDPOINT = 17;

    private Interfaces() {}

    static List<Finding> unnamed() {
        return Stream.of(PrivilegesCheck.NET_RAW, InterfaceCheck.NAME, TuningCheck.MTU, TuningCheck.COALESCING)
                .map(check -> Finding.notChecked(check, "No --interface is named for Open-MX."))
                .toList();
    }

    static List<Finding> examine(List<String> names, Account user) {
        if (Platform.current() != Platform.LINUX
                || !System.getProperty("sun.arch.data.model", "64").equals("64")) {
            return List.of(Finding.failure(InterfaceCheck.NAME, "Open-MX needs 64-bit Linux.", "Use tcp:// instead."));
        }
        var findings = new ArrayList<Finding>();
        List<String> present = Nic.names();
        for (String name : names) {
            try {
                findings.addAll(
                        present.contains(name)
                                ? examine(Nic.read(name), user)
                                : unusable(InterfaceCheck.missing(name, present)));
            } catch (IOException e) {
                findings.addAll(unusable(Finding.notChecked(InterfaceCheck.NAME, name + ": " + e.getMessage() + ".")));
            }
        }
        findings.add(TuningCheck.sendBuffer(
                KernelFiles.value(Path.of("/proc/sys/net/core/wmem_max")).map(Long::valueOf), user));
        return findings;
    }

    private static List<Finding> examine(Nic nic, Account user) {
        Finding link = InterfaceCheck.judge(nic, user);
        if (!nic.ethernet()) {
            return unusable(link);
        }
        Finding mtu = TuningCheck.mtu(nic, user);
        boolean usable = link.status() == Status.OK && mtu.status() != Status.FAILURE;
        var findings = new ArrayList<>(List.of(link, mtu));
        findings.addAll(
                usable
                        ? listen(nic.name())
                        : List.of(Finding.notChecked(PeersCheck.SEGMENT, nic.name() + " is not usable.")));
        findings.addAll(List.of(TuningCheck.coalescing(nic, user), TuningCheck.ring(nic, user)));
        return findings;
    }

    private static List<Finding> unusable(Finding why) {
        String reason = "That takes an Ethernet interface.";
        return List.of(
                why, Finding.notChecked(TuningCheck.MTU, reason), Finding.notChecked(TuningCheck.COALESCING, reason));
    }

    private static List<Finding> listen(String name) {
        if (!Privileges.ofThisProcess().map(Privileges::netRaw).orElse(true)) {
            return List.of(Finding.notChecked(PeersCheck.SEGMENT, "Listening on " + name + " takes CAP_NET_RAW."));
        }
        try (MxEndpoint endpoint = open(MxOptions.on(name).name("weft-doctor").spin(Duration.ZERO))) {
            Finding heard = PeersCheck.segment(name, List.of());
            for (int round = 0; round < MAX_ROUNDS && heard.status() != Status.OK; round++) {
                endpoint.poll(LISTENING_ROUND);
                List<MxPeer> others = endpoint.peers().stream()
                        .filter(host -> !host.mac().equals(endpoint.mac()))
                        .toList();
                heard = PeersCheck.segment(name, others);
            }
            boolean hasBroker = endpoint.peers().stream()
                    .anyMatch(host ->
                            host.mac().equals(endpoint.mac()) && !host.brokers().isEmpty());
            return List.of(heard, TuningCheck.sending(name, endpoint.sending(), hasBroker));
        } catch (FabricException e) {
            return List.of(Finding.ofError(PeersCheck.SEGMENT, String.valueOf(e.getMessage())));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of(Finding.notChecked(PeersCheck.SEGMENT, "Listening was interrupted."));
        }
    }

    private static MxEndpoint open(MxOptions options) {
        try {
            return MxEndpoint.open(options.endpoint(SPARE_ENDPOINT));
        } catch (FabricException taken) {
            return MxEndpoint.open(options);
        }
    }
}
