package dev.weft.cli.doctor;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The user who runs the doctor.
 *
 * @param name the user id in digits if it has no name, as in many containers
 * @param groups all of them, the primary one included
 */
record Account(String name, long uid, long gid, List<Long> groups) {
    private static final int EFFECTIVE = 1;

    /** The ids are -1 where there is no {@code /proc}. */
    static Account current() {
        List<String> status = KernelFiles.lines(Path.of("/proc/self/status"));
        long uid = effective("Uid:", status);
        long gid = effective("Gid:", status);
        List<Long> groups = Stream.concat(
                        KernelFiles.after("Groups:", status).stream().map(Long::valueOf), Stream.of(gid))
                .toList();
        String name = System.getProperty("user.name", "?");
        return new Account(name.equals("?") ? Long.toString(uid) : name, uid, gid, groups);
    }

    boolean hasName() {
        return !name.equals(Long.toString(uid));
    }

    /** A command that needs root, as this user would type it. */
    String asRoot(String command) {
        return uid == 0 ? command : "sudo " + command;
    }

    private static long effective(String label, List<String> status) {
        List<String> ids = KernelFiles.after(label, status);
        return ids.size() > EFFECTIVE ? Long.parseLong(ids.get(EFFECTIVE)) : -1;
    }
}
