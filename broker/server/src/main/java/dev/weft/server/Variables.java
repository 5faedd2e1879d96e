package dev.weft.server;

import dev.weft.fabric.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds variables that were meant for the broker and would have no effect. Other programs have {@code WEFT_} variables too. */
final class Variables {
    private static final String PREFIX = "WEFT_";

    /** What Kubernetes sets for a Service named weft, or weft-anything. */
    private static final Pattern OF_KUBERNETES = Pattern.compile(
            "WEFT_(\\w+_)?(SERVICE_HOST|SERVICE_PORT(_\\w+)?|PORT(_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)?)");

    /** Spring also reads the starter's properties without their hyphens. No other name of a client or the launcher is near a setting's. */
    private static final List<String> OF_CLIENTS = List.of("WEFT_TLSDIR", "WEFT_MEMORYBUDGET");

    private Variables() {}

    static void refuseNearMisses(Map<String, String> environment) {
        new TreeMap<>(environment).forEach((name, value) -> {
            if (name.regionMatches(true, 0, PREFIX, 0, PREFIX.length()) && !value.isBlank() && !isKnown(name)) {
                refuseIfNear(name);
            }
        });
    }

    private static boolean isKnown(String name) {
        return Setting.flags().stream().anyMatch(setting -> setting.variable().equals(name))
                || OF_CLIENTS.contains(name)
                || OF_KUBERNETES.matcher(name).matches();
    }

    private static void refuseIfNear(String name) {
        // Spring users number the items of a list, as in WEFT_PEER_0.
        String rest = name.substring(PREFIX.length()).replaceFirst("_\\d+_?$", "");
        for (Setting setting : Setting.flags()) {
            if (Spelling.isNear(rest, setting.key())) {
                throw ServerException.badSetting("Unknown variable " + Text.quoted(name) + ". Did you mean "
                        + setting.variable() + "? If not, unset it for the broker.");
            }
        }
        String firstWords = rest.replaceFirst("(?i)^((NATS_)?[^_]*).*", "$1");
        Stream.of(Setting.PERMISSIONS, Setting.PARTITIONS, Setting.NATS_USERS)
                .filter(section -> Spelling.isNear(firstWords, section.key()))
                .findAny()
                .ifPresent(section -> {
                    throw ServerException.badSetting("Unknown variable " + Text.quoted(name)
                            + ". Unset it, and write weft." + section.key() + " in the file of --config.");
                });
    }
}
