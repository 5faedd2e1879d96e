package dev.weft.nats.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.nats.wire.Connect;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;

/**
 * Checks credentials. A hash takes a twentieth of a second, so that is done on a thread of its own, and a secret that was right is known at
 * once the next time. Signatures have another thread. So somebody who guesses delays only the first use of a password or token.
 */
public final class Logins implements AutoCloseable {
    /** A token names no user, so each has to be tried. */
    public static final int MAX_TOKENS = 16;

    private static final int MAX_WAITING = 4096;

    private volatile List<Login> all;
    private final Map<Login, byte[]> proven = new ConcurrentHashMap<>();
    private final ExecutorService checker = newThread();
    private final ExecutorService verifier = newThread();

    public Logins(List<Login> all) {
        this.all = all;
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    public boolean has(Login login) {
        return all.contains(login);
    }

    /** From any thread. It stays empty, or not, as it was. */
    public void replace(List<Login> fresh) {
        all = List.copyOf(fresh);
        proven.keySet().retainAll(fresh);
    }

    /** Completes with the user's login, or empty. If it is cancelled, the work is spared. */
    public CompletableFuture<Optional<Login>> check(Connect connect, String nonce) {
        Login.Kind kind = !connect.nkey().isEmpty()
                ? Login.Kind.NKEY
                : connect.user().isEmpty() ? Login.Kind.TOKEN : Login.Kind.PASSWORD;
        if (kind == Login.Kind.NKEY) {
            return CompletableFuture.supplyAsync(
                    () -> first(
                            kind,
                            login -> login.secret().equals(connect.nkey())
                                    && Nkeys.hasSigned(login.secret(), nonce, connect.signature())),
                    verifier);
        }
        String secret = kind == Login.Kind.TOKEN ? connect.token() : connect.password();
        Predicate<Login> isMeant =
                login -> kind == Login.Kind.TOKEN || login.name().equals(connect.user());
        byte[] digest = digestOf(secret);
        Supplier<Optional<Login>> known =
                () -> first(kind, isMeant.and(login -> MessageDigest.isEqual(digest, proven.get(login))));
        Optional<Login> found = known.get();
        if (found.isPresent() || secret.isEmpty() || secret.getBytes(UTF_8).length > Login.MAX_SECRET_BYTES) {
            return CompletableFuture.completedFuture(found);
        }
        return CompletableFuture.supplyAsync(
                () -> known.get().or(() -> first(kind, isMeant.and(login -> tryProve(login, secret)))), checker);
    }

    @Override
    public void close() {
        checker.shutdownNow();
        verifier.shutdownNow();
    }

    private static ExecutorService newThread() {
        return new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING),
                body -> {
                    var thread = new Thread(body, "weft-nats-logins");
                    thread.setDaemon(true);
                    return thread;
                },
                new ThreadPoolExecutor.DiscardOldestPolicy());
    }

    private boolean tryProve(Login login, String secret) {
        boolean isRight = OpenBSDBCrypt.checkPassword(login.secret(), secret.getBytes(UTF_8));
        if (isRight) {
            proven.put(login, digestOf(secret));
        }
        return isRight;
    }

    private Optional<Login> first(Login.Kind kind, Predicate<Login> matches) {
        return all.stream()
                .filter(login -> login.kind() == kind && matches.test(login))
                .findFirst();
    }

    private static byte[] digestOf(String secret) {
        byte[] bytes = secret.getBytes(UTF_8);
        var digest = new SHA256Digest();
        var sum = new byte[digest.getDigestSize()];
        digest.update(bytes, 0, bytes.length);
        digest.doFinal(sum, 0);
        return sum;
    }
}
