package dev.weft.nats.connection;

import dev.weft.fabric.Certified;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.Text;
import dev.weft.nats.auth.Login;
import dev.weft.nats.wire.Connect;
import dev.weft.nats.wire.Failure;
import dev.weft.nats.wire.Violation;
import dev.weft.protocol.Wire;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides who a new connection's client is, from its first operation. */
final class Authentication {
    private final Shared shared;
    private final Addresses.Ends ends;
    private final Connect connect;
    private final @Nullable Certified certified;
    private final CompletableFuture<Optional<Login>> login;
    private final boolean needsLogin;

    /** The action runs, on any thread, when it has decided. */
    @SuppressWarnings("FutureReturnValueIgnored") // the outcome is read from the login itself
    Authentication(
            Shared shared,
            Addresses.Ends ends,
            Connect connect,
            @Nullable Certified certified,
            String nonce,
            Runnable onDecided) {
        this.shared = shared;
        this.ends = ends;
        this.connect = connect;
        this.certified = certified;
        needsLogin = !shared.logins.isEmpty() && (certified == null || connect.hasCredentials());
        login = needsLogin ? shared.logins.check(connect, nonce) : CompletableFuture.completedFuture(Optional.empty());
        if (!login.isDone()) {
            login.whenComplete((name, failure) -> onDecided.run());
        }
    }

    Connect connect() {
        return connect;
    }

    /** Null while its credentials are being checked. Throws a {@link Violation} if they are wrong. */
    LocalSession.@Nullable Guest guest() {
        if (!login.isDone()) {
            return null;
        }
        Optional<String> name = proven().filter(shared.logins::has).map(Login::name);
        if (needsLogin && name.isEmpty()) {
            shared.counters.increment(FabricCounters.Event.LOGIN);
            throw new Violation(
                    Failure.UNAUTHORIZED,
                    connect.hasCredentials()
                            ? "its credentials match none of nats-users"
                            : "it has shown no credentials");
        }
        String address = Addresses.urlOf(ends.remote(), ends.isWebSocket()).toString();
        return new LocalSession.Guest(
                shared.random.nextLong() | 1, nameOr(address), address, name.orElse(null), certified, connect.echoes());
    }

    /** What it has logged in with, once it has a {@link #guest}. */
    Optional<Login> proven() {
        return login.exceptionally(failure -> Optional.empty()).join();
    }

    void cancel() {
        login.cancel(false);
    }

    private String nameOr(String address) {
        String name = Text.printable(
                connect.name().isBlank() ? address : connect.name().strip());
        name = name.substring(
                0, name.offsetByCodePoints(0, Math.min(Wire.MAX_NAME_LENGTH, name.codePointCount(0, name.length()))));
        while (name.getBytes(StandardCharsets.UTF_8).length > Wire.MAX_NAME_LENGTH) {
            name = name.substring(0, name.offsetByCodePoints(name.length(), -1));
        }
        return name;
    }
}
