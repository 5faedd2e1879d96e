package dev.weft.server;

import dev.weft.broker.Broker;
import dev.weft.broker.Permission;
import dev.weft.nats.NatsGateway;
import dev.weft.nats.auth.Login;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The permissions and NATS users that one running broker has now. */
final class LiveAccess {

    private final Broker broker;
    private final @Nullable NatsGateway gateway;
    private volatile List<Permission> permissions;
    private List<Login> logins;

    LiveAccess(Broker broker, @Nullable NatsGateway gateway, PartitionSettings settings) {
        this.broker = broker;
        this.gateway = gateway;
        permissions = settings.broker().permissions();
        logins = settings.nats().isEmpty() ? List.of() : settings.nats().get().logins();
    }

    List<Permission> permissions() {
        return permissions;
    }

    /** A list that has gone from a file by accident must not open a running broker to all. */
    void requireReloadable(PartitionSettings fresh) {
        if (!PartitionSections.areDefault(permissions)
                && PartitionSections.areDefault(fresh.broker().permissions())) {
            throw ServerException.badSetting("The file has no permissions any more for " + fresh.title()
                    + ", which would allow its clients everything. If you mean that, restart the broker.");
        } else if (logins.isEmpty() != loginsOf(fresh).isEmpty()) {
            throw ServerException.badSetting(
                    "The file turns the nats-users of " + fresh.title() + " on or off. For that, restart the broker.");
        }
    }

    /** Returns whether anything has changed. */
    boolean reload(PartitionSettings fresh) {
        boolean hasNewPermissions = !permissions.equals(fresh.broker().permissions());
        boolean hasNewLogins = !logins.equals(loginsOf(fresh));
        if (hasNewPermissions) {
            broker.setPermissions(fresh.broker().permissions());
            permissions = fresh.broker().permissions();
        }
        if (hasNewLogins && gateway != null) {
            logins = loginsOf(fresh);
            gateway.setLogins(logins);
        }
        return hasNewPermissions || hasNewLogins;
    }

    /** NATS ports come and go only with a restart. */
    private List<Login> loginsOf(PartitionSettings fresh) {
        return gateway == null || fresh.nats().isEmpty()
                ? logins
                : fresh.nats().get().logins();
    }
}
