package dev.weft.broker.internal.access;

import dev.weft.broker.Permission;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileSystems;
import java.nio.file.attribute.UserPrincipal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A list of permissions, by identity. Making one asks the system for its users, which may block. */
public final class Grants {

    static final String USER = "user:";

    private static final System.Logger LOG = Loggers.of(Grants.class);

    private final Map<String, Rights> byIdentity = new HashMap<>();

    /** Principals are equal by their ids, so this finds {@code user:0} for root. */
    private final Map<UserPrincipal, Rights> byUser = new HashMap<>();

    public Grants(List<Permission> permissions) {
        for (Permission permission : permissions) {
            Rights rights = Rights.of(permission);
            permission.identities().forEach(identity -> add(identity, rights));
        }
        if (permissions.isEmpty()) {
            byIdentity.put("*", Rights.DEFAULT);
        }
    }

    @Nullable
    Rights rightsOf(AccessControl.Visitor visitor) {
        Rights named = byIdentity.getOrDefault(visitor.identity(), byUser.get(visitor.user()));
        return named != null ? named : byIdentity.getOrDefault(visitor.kind(), byIdentity.get("*"));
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
