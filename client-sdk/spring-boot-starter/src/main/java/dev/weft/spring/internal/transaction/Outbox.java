package dev.weft.spring.internal.transaction;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.proxy.Publication;
import dev.weft.client.stream.KeptMessage;
import dev.weft.client.stream.Streams;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Writes durable publications to the database, in the caller's transaction if there is one. */
public final class Outbox {
    private final Weft weft;
    private final OutboxTable table;
    private final OutboxConnections connections;
    private final OutboxRelay relay;

    /**
     * Sees to it that the rows of a transaction are committed, or else rolled back for a failure. Its own commit leaves out those that are
     * written from its callbacks. A method that joins it from the last of those hears of a commit that never happens, and then of an unknown end.
     */
    private final class Commit implements TransactionSynchronization {
        private final List<Long> ids = new ArrayList<>();
        private boolean isCompleting;
        private int firstOfCallbacks = Integer.MAX_VALUE;
        private int writtenBeforeCommit;

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        /** Between the next two steps JPA's flush may write, but so may a callback of the same order, after the commit. */
        void add(long id) {
            if (isCompleting && firstOfCallbacks > ids.size() && ThreadTransaction.callbackDepth() > 0) {
                firstOfCallbacks = ids.size();
            }
            ids.add(id);
        }

        @Override
        public void beforeCompletion() {
            isCompleting = true;
        }

        @Override
        public void afterCommit() {
            writtenBeforeCommit = Math.min(ids.size(), firstOfCallbacks);
        }

        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_ROLLED_BACK) {
                return;
            }
            // Within an outer callback, another manager's transaction may have committed in place of this database's.
            boolean isCertain = status == STATUS_COMMITTED
                    && (connections.isOnlyResource() || ThreadTransaction.callbackDepth() == 1);
            List<Long> doubtful = ids.subList(isCertain ? writtenBeforeCommit : 0, ids.size());
            if (!doubtful.isEmpty()) {
                end(doubtful, status == STATUS_COMMITTED || writtenBeforeCommit > 0);
            }
            relay.wake();
        }

        private void end(List<Long> doubtful, boolean hasHeardOfCommit) {
            try {
                if (connections.isRollbackOnly()) {
                    ThreadTransaction.logRolledBack(doubtful.size());
                    connections.rollBack();
                } else if (hasHeardOfCommit) {
                    table.commit(doubtful);
                }
            } catch (DataAccessException e) {
                LogFactory.getLog(Weft.class)
                        .error(
                                doubtful.size()
                                        + " durable messages from a callback after the end of a transaction are not known to be in the outbox."
                                        + " Publish them from a method with the propagation REQUIRES_NEW, whose caller gets such an error.",
                                e);
            }
        }
    }

    public Outbox(Weft weft, OutboxTable table, OutboxRelay relay) {
        this.weft = weft;
        this.table = table;
        this.relay = relay;
        connections = table.connections;
    }

    Mono<Void> add(Publication publication) {
        if (!publication.weft().equals(weft)) {
            throw TransactionRouter.refusal(
                    publication,
                    "The outbox sends through the application's primary Weft bean, and this client has another. Use that one, or say immediate = true.");
        }
        Payload given = publication.payload();
        Payload payload = given.headers().containsKey(Streams.ID)
                ? given
                : given.withHeader(Streams.ID, UUID.randomUUID().toString());
        int keyHash = hash(payload.headers().getOrDefault(Payload.KEY, publication.subject()));
        return weft.streams()
                .batches()
                .prepare(publication.subject(), payload, message -> write(publication, message, keyHash));
    }

    /** Keys with one hash hold each other up, and short strings often share their own. */
    private static int hash(String key) {
        var checksum = new CRC32C();
        checksum.update(key.getBytes(StandardCharsets.UTF_8));
        return (int) checksum.getValue();
    }

    private Mono<Void> write(Publication publication, KeptMessage message, int keyHash) {
        if (!ThreadTransaction.isActive()) {
            Mono<Void> written = Mono.fromRunnable(() -> {
                table.insertAlone(message, keyHash);
                relay.wake();
            });
            return Schedulers.isInNonBlockingThread() ? written.subscribeOn(Schedulers.boundedElastic()) : written;
        }
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly() || !connections.isInTransaction()) {
            throw TransactionRouter.refusal(
                    publication,
                    "Its transaction is read-only, has already ended, or is not on the application's primary DataSource, so it cannot write to the outbox."
                            + " Call it in one that can, after a commit with the propagation REQUIRES_NEW, or say immediate = true.");
        }
        if (connections.isRollbackOnly()) {
            throw TransactionRouter.refusal(
                    publication,
                    "A method has failed in its caller's transaction, which can now only roll back. To send it anyway, call it from a method with the propagation REQUIRES_NEW.");
        }
        long id = table.insert(message, keyHash);
        ThreadTransaction.registered(Commit.class, Commit::new).add(id);
        return Mono.empty();
    }
}
