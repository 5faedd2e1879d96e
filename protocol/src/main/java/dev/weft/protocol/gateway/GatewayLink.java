package dev.weft.protocol.gateway;

import dev.weft.fabric.Link;
import org.jspecify.annotations.Nullable;

/** The link of one client of a {@link Gateway}. It gets records as any client does, and acts through its {@link ClientPort}. */
public interface GatewayLink extends Link {
    /** The user that it has logged in as, if any. That comes before its certificate. */
    @Nullable
    String login();

    /** Whether its subscriptions get what it publishes itself. */
    boolean echoes();

    /** Comes while the broker reads its greeting. */
    void onAdmitted(ClientPort port);

    /** Comes instead, if no permission names it. */
    void onDenied();

    /** Comes instead, if there is no room for it. A broker that is stopping only closes the link. */
    void onFull();
}
