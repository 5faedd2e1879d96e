package dev.weft.server;

import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.fabric.Text;
import dev.weft.server.Setting.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a list of permissions from the config file. */
final class PermissionSections {
    private static final int MAX_PERMISSIONS = 1024;
    private static final List<String> KINDS = List.of("cert", "nats", "user", "anonymous");

    private PermissionSections() {}

    /** An empty list is refused: its writer may mean that nobody gets in, and to a broker it means that all do. */
    static List<Permission> read(Branch list) {
        List<Branch> items = list.asItems();
        if (items.isEmpty() || items.size() > MAX_PERMISSIONS) {
            throw list.bad(
                    "has " + items.size() + " items. Give it from 1 to " + MAX_PERMISSIONS + ", or leave it out.");
        }
        Map<String, Branch> named = new HashMap<>();
        List<Permission> permissions = new ArrayList<>();
        for (Branch item : items) {
            Permission permission = permission(item);
            for (String identity : permission.identities()) {
                Branch earlier = named.put(identity, item);
                if (earlier != null) {
                    throw item.bad("names " + Text.quoted(identity) + ", as " + earlier.key()
                            + " does. Keep it in one of them.");
                }
            }
            permissions.add(permission);
        }
        return permissions;
    }

    private static Permission permission(Branch item) {
        var section = new Section(Scope.PERMISSION, item);
        List<String> identities = section.list(Setting.IDENTITY, PermissionSections::identity);
        if (identities.isEmpty()) {
            throw item.bad("has no identity. Add one, like 'identity: cert:billing'.");
        }
        boolean disconnect = section.value(Setting.DISCONNECT, Values::truth);
        if (disconnect && identities.contains("anonymous")) {
            throw item.bad(
                    "gives disconnect to 'anonymous', which could be anyone. Give it to a user or a certificate.");
        }
        return new Permission(
                identities,
                patterns(section.branch(Setting.PUBLISH)),
                patterns(section.branch(Setting.SUBSCRIBE)),
                section.value(Setting.HOLD, Values::truth),
                section.value(Setting.INSPECT, Values::truth),
                new Permission.Streams(
                        section.list(Setting.READ_STREAMS, PermissionSections::stream),
                        section.list(Setting.MANAGE_STREAMS, PermissionSections::stream)),
                disconnect);
    }

    private static Patterns patterns(Optional<Branch> branch) {
        if (branch.isEmpty()) {
            return Patterns.NONE;
        }
        var section = new Section(Scope.PATTERNS, branch.get());
        boolean onlyDenies = section.branch(Setting.ALLOW).isEmpty()
                && section.branch(Setting.DENY).isPresent();
        List<String> deny = section.list(Setting.DENY, PermissionSections::pattern);
        if (onlyDenies && deny.isEmpty()) {
            throw branch.get()
                    .bad(
                            "denies nothing and has no allow, which would allow everything. List what to deny, or write allow: ['>'].");
        }
        return new Patterns(
                onlyDenies ? Patterns.ALL.allow() : section.list(Setting.ALLOW, PermissionSections::pattern), deny);
    }

    private static String identity(String text) {
        try {
            return new Permission(List.of(text), Patterns.NONE, Patterns.NONE, false, false)
                    .identities()
                    .getFirst();
        } catch (IllegalArgumentException e) {
            String kind = text.replaceFirst("(?s):.*", "");
            throw new IllegalArgumentException(
                    (KINDS.contains(kind) ? "" : Spelling.guess(kind, KINDS)) + e.getMessage(), e);
        }
    }

    private static String pattern(String text) {
        return new Patterns(List.of(text), List.of()).allow().getFirst();
    }

    private static String stream(String text) {
        return new Permission.Streams(List.of(text), List.of()).read().getFirst();
    }
}
