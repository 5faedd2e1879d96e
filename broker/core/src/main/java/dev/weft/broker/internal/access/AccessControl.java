package dev.weft.broker.internal.access;

import dev.weft.broker.Denial;
import dev.weft.broker.Permission;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.fabric.Certified;
import dev.weft.fabric.Link;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.gateway.GatewayLink;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileSystems;
import java.nio.file.attribute.UserPrincipal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds who is at the other end of a link and what they may do, and keeps the record of what was denied. */
public final class AccessControl {

    private static final System.Logger LOG = Loggers.of(AccessControl.class);
    static final String ANONYMOUS = "anonymous";

    private static final String USER = "user:";

    /** A client can be denied without end, so only so many lines are logged in ten seconds. */
    private static final int LINES_PER_PERIOD = 10;

    private static final int TICKS_PER_PERIOD = 100;

    private final Map<String, Rights> byIdentity = new HashMap<>();

    /** Principals are equal by their ids, so this finds {@code user:0} for root. */
    private final Map<UserPrincipal, Rights> byUser = new HashMap<>();

    private final Counters counters;

    private String lastLine = "";
    private int lines;
    private int ticks;

    /** Its rights are null if no permission names it. */
    public record Visitor(String identity, @Nullable Rights rights) {}

    public AccessControl(List<Permission> permissions, Counters counters) {
        this.counters = counters;
        for (Permission permission : permissions) {
            Rights rights = Rights.of(permission);
            permission.identities().forEach(identity -> add(identity, rights));
        }
        if (permissions.isEmpty()) {
            byIdentity.put("*", Rights.DEFAULT);
        }
    }

    public Visitor identify(Link link) {
        if (link instanceof GatewayLink gateway && gateway.login() != null) {
            String kind = link.capabilities().scheme() + ":";
            return visitor(kind + gateway.login(), null, kind + "*");
        }
        Certified certified = link.certified();
        if (certified != null) {
            return visitor("cert:" + certified.name(), null, "cert:*");
        }
        UserPrincipal user = link.user();
        return user == null ? visitor(ANONYMOUS, null, "*") : visitor(USER + user.getName(), user, "user:*");
    }

    /** Counts and logs it, and returns what to tell the client. */
    public String deny(Denial denial, String client, String identity, String what) {
        counters.countDenied(denial);
        String detail = "Permission denied: " + Text.quoted(identity) + " may not " + what;
        String line = "Client " + client + ": " + detail;
        if (lines < LINES_PER_PERIOD && !line.equals(lastLine)) {
            lines++;
            lastLine = line;
            LOG.log(Level.WARNING, () -> line);
        }
        return detail;
    }

    public void tick() {
        if (++ticks == TICKS_PER_PERIOD) {
            ticks = 0;
            lines = 0;
            lastLine = "";
        }
    }

    private Visitor visitor(String identity, @Nullable UserPrincipal user, String others) {
        Rights named = byIdentity.getOrDefault(identity, byUser.get(user));
        return new Visitor(identity, named != null ? named : byIdentity.getOrDefault(others, byIdentity.get("*")));
    }

    private void add(String identity, Rights rights) {
        byIdentity.put(identity, rights);
        UserPrincipal user = identity.startsWith(USER) && !identity.equals("user:*") ? lookUp(identity) : null;
        Rights earlier = user == null ? null : byUser.put(user, rights);
        if (earlier != null && !earlier.equals(rights)) {
            throw new IllegalArgumentException("The permissions name " + Text.quoted(identity)
                    + " twice, by its name and by its id. Keep it in one of them.");
        }
    }

    private static @Nullable UserPrincipal lookUp(String identity) {
        try {
            return FileSystems.getDefault()
                    .getUserPrincipalLookupService()
                    .lookupPrincipalByName(identity.substring(USER.length()));
        } catch (IOException e) {
            LOG.log(
                    Level.WARNING,
                    () -> "The permissions name " + Text.quoted(identity)
                            + ", and this system has no such user. In a container, write the numeric id.");
            return null;
        }
    }
}
