package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Words.shell;

import dev.weft.cli.doctor.Directory.Access;
import dev.weft.cli.doctor.Finding.Status;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether this user can use a broker's directory, its group can too, and nobody else can. */
final class PermissionsCheck {
    static final String NAME = "permissions";

    private static final int GROUP_ALL = 070;
    private static final int OTHERS_ALL = 07;
    private static final int OTHERS_WRITE = 02;

    private final Directory directory;
    private final @Nullable Group wantedGroup;
    private final Account user;

    /** The group is the one in the settings, if they name one. */
    PermissionsCheck(Directory directory, @Nullable Group wantedGroup, Account user) {
        this.directory = directory;
        this.wantedGroup = wantedGroup;
        this.user = user;
    }

    List<Finding> judge(boolean brokerRuns) {
        if (directory.access() == Access.NO_DIRECTORY) {
            return List.of(
                    Finding.failure(NAME, directory.path() + " is not a directory.", "Choose another with --dir."));
        }
        if (directory.access() == Access.READ_ONLY_VOLUME) {
            return List.of(Finding.failure(
                    NAME, directory.path() + " is on a read-only volume.", "Mount it read-write, for clients too."));
        }
        if (wantedGroup != null && !wantedGroup.exists()) {
            return List.of(Finding.failure(
                            NAME, "There is no group " + wantedGroup.name() + ".", "Give its number, or create it:")
                    .by(user.asRoot("groupadd " + shell(wantedGroup.name()))));
        }
        if (wantedGroup != null && !wantedGroup.hasUser() && !brokerRuns && user.uid() != 0) {
            return List.of(join(
                    wantedGroup.name(),
                    user.name() + " is not in the group " + wantedGroup.name()
                            + ", so a broker of that user cannot share " + directory.wanted() + " with it."));
        }
        if (!directory.isTheWantedOne()) {
            return List.of(fromAbove());
        }
        if (directory.access() == Access.NONE || (directory.access() == Access.ENTER && !brokerRuns)) {
            return List.of(shutOut());
        }
        List<Finding> findings = faults(brokerRuns);
        return findings.isEmpty()
                ? List.of(Finding.ok(
                        NAME,
                        directory.describe() + " lets in its owner and group, and " + user.name() + " can enter."))
                : findings;
    }

    private Finding fromAbove() {
        if (directory.access() == Access.WRITE) {
            return Finding.ok(NAME, directory.wanted() + " does not exist yet, and " + user.name() + " can make it.");
        }
        if (directory.access() == Access.NONE) {
            return Finding.failure(
                            NAME,
                            user.name() + " cannot pass " + directory.describe() + " on the way to "
                                    + directory.wanted() + ".",
                            "Choose another directory with --dir, or let others pass that one:")
                    .by(asOwner("chmod " + (isMember() ? "g+x " : "o+x ") + shell(directory.path())));
        }
        return Finding.failure(
                        NAME,
                        user.name() + " cannot make " + directory.wanted() + " in " + directory.describe() + ".",
                        "Make it first:")
                .by(user.asRoot("install -d -o %s -g %s -m 2770 %s"
                        .formatted(
                                shell(user.name()),
                                shell(wantedGroup == null ? user.gid() : wantedGroup.name()),
                                shell(directory.wanted()))));
    }

    private Finding shutOut() {
        String detail = user.name() + " cannot use " + directory.describe() + ".";
        if (isMember() || directory.owner().number() == user.uid()) {
            return withMode(detail).as(Status.FAILURE);
        }
        if (directory.group().number() == 0) {
            // Nobody should join root's group for this.
            return directory.hasOtherUses()
                    ? withMode(detail).as(Status.FAILURE)
                    : Finding.failure(NAME, detail, "Give it a group of this user's (--group), and restart its broker:")
                            .by(user.asRoot("install -d -o %s -g %d -m 2770 %s"
                                    .formatted(shell(directory.owner().name()), user.gid(), shell(directory.path()))));
        }
        if ((directory.mode() & GROUP_ALL) != GROUP_ALL) {
            return withMode(detail).as(Status.FAILURE);
        }
        return join(directory.group().name(), detail);
    }

    private Finding join(String group, String detail) {
        String fix = "Join the group " + group + " (Docker: --group-add; Kubernetes: supplementalGroups)";
        return user.hasName()
                ? Finding.failure(NAME, detail, fix + ". On a host, log in again after:")
                        .by(user.asRoot("usermod -aG " + shell(group) + " " + shell(user.name())))
                : Finding.failure(NAME, detail, fix + ".");
    }

    private List<Finding> faults(boolean brokerRuns) {
        var findings = new ArrayList<Finding>();
        int mode = directory.mode();
        String it = directory.describe();
        // A broker that is given a group does not start in a directory that cannot be shared with it.
        Status unshared = wantedGroup == null ? Status.WARNING : Status.FAILURE;
        if ((mode & OTHERS_WRITE) != 0) {
            findings.add(withMode("Every user can write in " + it + ", and so pose as its broker.")
                    .as(Status.FAILURE));
        } else if ((mode & GROUP_ALL) != GROUP_ALL) {
            findings.add(withMode(it + " is not fully open to its group, which services of other users need.")
                    .as(unshared));
        } else if ((mode & Directory.SETGID) == 0) {
            findings.add(withMode(it + " has no setgid bit, so files in it may get another group.")
                    .as(unshared));
        } else if ((mode & OTHERS_ALL) != 0) {
            findings.add(withMode("Every user can look into " + it + "."));
        }
        if (directory.hasOtherUses()) {
            return findings;
        }
        if (wantedGroup != null
                && !wantedGroup.name().equals(directory.group().name())
                && !wantedGroup.name().equals(Long.toString(directory.group().number()))) {
            findings.add(
                    Finding.failure(NAME, it + " is not of the group " + wantedGroup.name() + ".", "Change its group:")
                            .by(user.asRoot("chgrp " + shell(wantedGroup.name()) + " " + shell(directory.path()))));
        }
        long owner = directory.owner().number();
        if (!brokerRuns && owner != 0 && user.uid() > 0 && owner != user.uid()) {
            findings.add(Finding.warning(
                            NAME,
                            it + " belongs to another user, who can read all traffic in it.",
                            "If the broker is to run as " + user.name() + ", take it over:")
                    .by(user.asRoot("chown " + shell(user.name()) + " " + shell(directory.path()))));
        }
        return findings;
    }

    /** A directory such as /tmp is never to be given Weft's mode. */
    private Finding withMode(String detail) {
        return directory.hasOtherUses()
                ? Finding.warning(
                        NAME,
                        detail,
                        "Give the broker a directory of its own: --dir "
                                + shell(directory.path().resolve("weft")))
                : Finding.warning(NAME, detail, "Open it to its owner and group alone:")
                        .by(asOwner("chmod 2770 " + shell(directory.path())));
    }

    /** The kernel drops the setgid bit for an owner who is not in the group. */
    private String asOwner(String command) {
        return directory.owner().number() == user.uid() && isMember() ? command : user.asRoot(command);
    }

    private boolean isMember() {
        return user.groups().contains(directory.group().number());
    }
}
