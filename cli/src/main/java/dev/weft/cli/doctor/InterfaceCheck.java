package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Words.shell;

import dev.weft.fabric.Text;
import java.util.List;

/** Whether an interface can carry Open-MX at all. */
final class InterfaceCheck {
    static final String NAME = "interface";

    private InterfaceCheck() {}

    static Finding missing(String name, List<String> present) {
        return Finding.failure(
                NAME,
                "There is no interface " + Text.quoted(name) + " in this network namespace.",
                "Create it, or give --interface one of these: " + Words.list(present) + ".");
    }

    static Finding judge(Nic nic, Account user) {
        String name = nic.name();
        if (!nic.ethernet()) {
            return Finding.failure(NAME, name + " is not Ethernet.", "Name an Ethernet interface, or use tcp://.");
        }
        if (nic.master() != null) {
            return Finding.failure(
                    NAME,
                    name + " is a port of " + nic.master() + ", which takes its frames.",
                    "Name that instead: --interface " + shell(nic.master()));
        }
        if (!nic.up()) {
            return Finding.failure(NAME, name + " is down.", "Bring it up:")
                    .by(user.asRoot("ip link set dev " + shell(name) + " up"));
        }
        if (!nic.carrier()) {
            return Finding.failure(
                    NAME,
                    name + " has no carrier.",
                    "Check its cable and its switch port. If it is virtual, bring its other end or its parent up.");
        }
        return Finding.ok(NAME, name + " is Ethernet, is up and has a carrier.");
    }
}
