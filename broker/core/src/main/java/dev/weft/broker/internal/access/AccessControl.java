package dev.weft.broker.internal.access;

import dev.weft.broker.Denial;
import dev.weft.broker.Permission;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.fabric.Certified;
import dev.weft.fabric.Link;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.gateway.GatewayLink;
import java.lang.System.Logger.Level;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds who is at the other end of a link and what they may do, and keeps the record of what was denied. */
public final class AccessControl {

    private static final System.Logger LOG = Loggers.of(AccessControl.class);
    static final String ANONYMOUS = "anonymous";

    /** A client can be denied without end, so only so many lines are logged in ten seconds. */
    private static final int LINES_PER_PERIOD = 10;

    private static final int TICKS_PER_PERIOD = 100;

    private final Counters counters;

    private Grants grants;
    private String lastLine = "";
    private int lines;
    private int ticks;

    /**
     * Who is at the other end of a link.
     *
     * @param kind the identity that stands for all of its kind
     */
    public record Visitor(String identity, @Nullable UserPrincipal user, String kind) {}

    public AccessControl(List<Permission> permissions, Counters counters) {
        this.counters = counters;
        grants = new Grants(permissions);
    }

    public void replace(Grants fresh) {
        grants = fresh;
    }

    /** Null if no permission names it. */
    public @Nullable Rights rightsOf(Visitor visitor) {
        return grants.rightsOf(visitor);
    }

    /** Counts and logs it, and returns what to tell the client. */
    public String denyConnecting(String client, Visitor visitor) {
        return deny(
                Denial.CONNECT,
                client,
                visitor.identity(),
                "connect to this broker. Name that identity in the broker's permissions.");
    }

    public Visitor identify(Link link) {
        if (link instanceof GatewayLink gateway && gateway.login() != null) {
            String kind = link.capabilities().scheme() + ":";
            return new Visitor(kind + gateway.login(), null, kind + "*");
        }
        Certified certified = link.certified();
        if (certified != null) {
            return new Visitor("cert:" + certified.name(), null, "cert:*");
        }
        UserPrincipal user = link.user();
        return user == null
                ? new Visitor(ANONYMOUS, null, "*")
                : new Visitor(Grants.USER + user.getName(), user, "user:*");
    }

    String deny(Denial denial, String client, String identity, String what) {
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
}
