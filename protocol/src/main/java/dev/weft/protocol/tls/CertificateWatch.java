package dev.weft.protocol.tls;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges the certificates of open links again, whenever the files change or one of them expires. Safe from any thread. */
final class CertificateWatch {

    /** For a client to move to a new link, which loses nothing, before it closes the one whose broker it no longer trusts. */
    private static final Duration TIME_TO_MOVE = Duration.ofSeconds(15);

    /** With less time left, a certificate that has not been renewed is let run out. */
    private static final Duration LAST_RENEWAL = Duration.ofMinutes(1);

    private final TlsDirectory directory;
    private final Set<Entry> entries = ConcurrentHashMap.newKeySet();

    /** One link. */
    final class Entry {
        private final List<X509Certificate> own;
        private final List<X509Certificate> other;
        private final String remote;
        private final String name;
        private final boolean moves;
        private final Instant renewal;
        private final Consumer<Entry> onChange;

        private @Nullable Trust judgedBy;
        private Instant judgedUntil = Instant.MAX;
        private @Nullable Instant closing;
        private volatile @Nullable Failure verdict;
        private volatile boolean isOutdated;

        private Entry(
                List<X509Certificate> own,
                List<X509Certificate> other,
                String remote,
                String name,
                boolean dials,
                Consumer<Entry> onChange) {
            this.remote = remote;
            this.name = name;
            this.onChange = onChange;
            this.own = own;
            this.other = other;
            moves = dials && !directory.isBroker();
            renewal = dials ? renewalBefore(nextEnd(Stream.concat(own.stream(), other.stream()))) : Instant.MAX;
        }

        /** Why the link must end, if it must. */
        @Nullable
        Failure verdict() {
            return verdict;
        }

        /** Whether the end that has dialled it should make a new one. */
        boolean isOutdated() {
            return isOutdated;
        }

        void remove() {
            entries.remove(this);
        }

        private void review(Credentials present, Instant now) {
            Failure failure = judge(present.trust(), now);
            closing = failure == null ? null : closing != null ? closing : moves ? now.plus(TIME_TO_MOVE) : now;
            if (closing != null && !now.isBefore(closing)) {
                verdict = failure;
                remove();
                onChange.accept(this);
            } else if (!isOutdated
                    && (failure != null
                            || now.isAfter(renewal)
                            || (moves && !present.chain().equals(own)))) {
                isOutdated = true;
                onChange.accept(this);
            }
        }

        private @Nullable Failure judge(Trust trust, Instant now) {
            if (trust.equals(judgedBy) && !now.isAfter(judgedUntil)) {
                return null;
            } else if (trust.revoked().covers(other)) {
                return Failure.revoked(remote, name);
            }
            Instant until = nextEnd(other.stream());
            CertificateException objection = trust.objectionTo(other);
            if (objection != null) {
                return Failure.ofChain(remote, name, other, objection);
            }
            judgedBy = trust;
            judgedUntil = until;
            return null;
        }
    }

    CertificateWatch(TlsDirectory directory) {
        this.directory = directory;
    }

    /** For a handshake that has finished. The action runs, on the thread that reviews, when the entry has news. */
    Entry add(
            List<X509Certificate> own,
            List<X509Certificate> other,
            String remote,
            String name,
            boolean dials,
            Consumer<Entry> onChange) {
        var entry = new Entry(own, other, remote, name, dials, onChange);
        entries.add(entry);
        return entry;
    }

    /** Reads the files, so it may block. */
    void review() {
        review(Instant.now());
    }

    synchronized void review(Instant now) {
        Credentials present = directory.reload();
        entries.forEach(entry -> entry.review(present, now));
    }

    /** A chain may bring along a certificate that has expired and is not needed. */
    private static Instant nextEnd(Stream<X509Certificate> certificates) {
        Instant now = Instant.now();
        return certificates
                .map(Certificates::end)
                .filter(end -> !end.isBefore(now))
                .min(Comparator.naturalOrder())
                .orElse(now);
    }

    /** Late enough for the usual renewal at two thirds of a life, and spread, since many links rest on one certificate. */
    private static Instant renewalBefore(Instant end) {
        Duration left = Duration.between(Instant.now(), end);
        return left.compareTo(LAST_RENEWAL) < 0
                ? Instant.MAX
                : end.minus(left.dividedBy(1000)
                        .multipliedBy(ThreadLocalRandom.current().nextLong(100, 250)));
    }
}
